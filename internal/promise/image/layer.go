package image

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	// maxScript is the largest file whose text is kept.
	maxScript = 1 << 20
	// A layer keeps text until its index weighs this much. Files that speak of Kratix get the further room.
	roomForScripts       = 2 << 20
	roomForKratixScripts = 4 << 20
	// maxIndex bounds the index of a layer, and those of an image together.
	maxIndex = 8 << 20
	// entryWeight is about what a map entry costs beyond its strings.
	entryWeight = 128
	// maxWindow is four times what zstd's usual levels need.
	maxWindow = 32 << 20
)

var errTooManyFiles = fmt.Errorf("it has more scripts and links than an index of %d MiB holds", maxIndex>>20)

type kind uint8

const (
	absent kind = iota
	regular
	symlink
	directory
)

type entry struct {
	text         string // a script, or a link's target
	kind         kind
	mention      evidence.Mention
	containsPath bool
	tooLarge     bool
}

// layer is the index of one layer. It does not change once it is made.
type layer struct {
	entries           map[string]entry
	children          map[string][]string // the keys of entries, by directory
	mentioning        []string            // the keys of the entries that have a mention
	whiteouts, opaque map[string]bool
	// Most files matter only because they exist and hide what lies below, so only their paths' hashes are kept, sorted.
	plainFiles, directories []uint64
	weight                  int
}

var seed = maphash.MakeSeed()

func (l *layer) lookup(p string) entry {
	if e, ok := l.entries[p]; ok {
		return e
	}
	hash := maphash.String(seed, p)
	if _, ok := slices.BinarySearch(l.plainFiles, hash); ok {
		return entry{kind: regular}
	}
	if _, ok := slices.BinarySearch(l.directories, hash); ok {
		return entry{kind: directory}
	}
	return entry{}
}

// scanLayer indexes a layer in one pass, and fails if it unpacks to more than limit bytes.
func scanLayer(blob io.Reader, limit int64) (*layer, error) {
	buffered := bufio.NewReaderSize(blob, 256<<10)
	unpacked, err := decompress(buffered)
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()

	l := &layer{
		entries: map[string]entry{}, children: map[string][]string{}, whiteouts: map[string]bool{},
		opaque: map[string]bool{},
	}
	limited := &io.LimitedReader{R: unpacked, N: limit}
	archive := tar.NewReader(limited)
	buffer := make([]byte, maxScript+1)
	for declared := int64(0); ; {
		header, err := archive.Next()
		if err == nil || errors.Is(err, tar.ErrInsecurePath) { // Nothing is extracted.
			// A sparse file unpacks to far more than the archive holds, so sizes are added up too.
			declared += min(header.Size, limit)
			if declared < limit {
				err = l.add(header, archive, buffer)
			}
		}
		switch {
		case limited.N <= 0 || declared >= limit:
			return nil, fmt.Errorf("a layer unpacks to more than %d MiB", limit>>20)
		case errors.Is(err, io.EOF):
			slices.Sort(l.plainFiles)
			slices.Sort(l.directories)
			// The digest is checked at the blob's end, and the index is cached under it.
			_, err = io.Copy(io.Discard, buffered)
			return l, err
		case err != nil:
			return nil, err
		case l.weight > maxIndex:
			return nil, errTooManyFiles
		}
	}
}

// decompress goes by content, as runtimes do: media types are often wrong.
func decompress(r *bufio.Reader) (io.ReadCloser, error) {
	switch magic, _ := r.Peek(4); {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		return gzip.NewReader(r)
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

func (l *layer) add(header *tar.Header, content io.Reader, buffer []byte) error {
	p := path.Join("/", header.Name)
	dir, name := path.Dir(p), path.Base(p)
	switch hidden, isWhiteout := strings.CutPrefix(name, ".wh."); {
	case name == ".wh..wh..opq":
		l.opaque[dir] = true
		l.weight += len(p) + entryWeight
	case isWhiteout:
		l.whiteouts[path.Join(dir, hidden)] = true
		l.weight += len(p) + entryWeight
	case header.Typeflag == tar.TypeDir:
		l.directories = append(l.directories, maphash.String(seed, p))
		l.weight += 8
	case header.Typeflag == tar.TypeSymlink:
		l.put(p, entry{kind: symlink, text: header.Linkname})
	case header.Typeflag == tar.TypeLink:
		e := l.entries[path.Join("/", header.Linkname)]
		e.kind = max(e.kind, regular)
		l.put(p, e)
	default:
		e, err := l.read(p, content, buffer)
		if err != nil {
			return err
		}
		l.put(p, e)
	}
	return nil
}

func (l *layer) put(p string, e entry) {
	if e == (entry{kind: regular}) {
		delete(l.entries, p)
		l.plainFiles = append(l.plainFiles, maphash.String(seed, p))
		l.weight += 8
		return
	}
	l.entries[p] = e
	if e.mention.Target != evidence.NoTarget {
		l.mentioning = append(l.mentioning, p)
	}
	l.children[path.Dir(p)] = append(l.children[path.Dir(p)], p)
	l.weight += len(p) + len(e.text) + entryWeight
}

func (l *layer) read(p string, content io.Reader, buffer []byte) (entry, error) {
	n, err := fill(content, buffer)
	head := buffer[:n]
	e := entry{kind: regular, containsPath: evidence.ContainsPath(head)}
	if room := roomFor(p, head); room > 0 {
		e.tooLarge = n > maxScript || l.weight+n > room
		if !e.tooLarge {
			e.text = string(text.Decode(head))
		}
	}
	isText := n <= maxScript && !isBinary(head)
	if isText && isCode(p) {
		e.mention = evidence.FindMention(head)
	}
	if e.mention.Target == evidence.TargetField && isLibrary(p) && !bytes.Contains(head, []byte("ratix")) {
		e.mention = evidence.Mention{} // It is another thing's field, such as a gem's.
	}
	for err == nil && n == len(buffer) && !e.containsPath {
		kept := copy(buffer, buffer[n-evidence.PathSpan:])
		n, err = fill(content, buffer[kept:])
		n += kept
		e.containsPath = evidence.ContainsPath(buffer[:n])
	}
	if !isText && isCode(p) && e.containsPath {
		e.mention.Target = evidence.TargetFile
	}
	return e, err
}

func isBinary(head []byte) bool { return bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0 }

func isLibrary(p string) bool {
	return slices.ContainsFunc(libraries, func(part string) bool { return strings.Contains(p, part) })
}

// isCode reports whether a file may direct a program. Documentation and version history do not.
func isCode(p string) bool {
	return !slices.Contains([]string{".md", ".rst", ".adoc", ".html"}, path.Ext(p)) && !strings.Contains(p, "/.git/")
}

// fill reads until the buffer is full or the file ends. A truncated archive shows at its next header.
func fill(r io.Reader, buffer []byte) (int, error) {
	n, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// roomFor returns the index weight up to which a file's text is worth keeping, or 0.
func roomFor(p string, head []byte) int {
	switch {
	case slices.Contains(dataExtensions, path.Ext(p)), isBinary(head):
		return 0
	case bytes.Contains(head, []byte("kratix")), bytes.Contains(head, []byte("KRATIX")),
		bytes.Contains(head, []byte("dependencies.yaml")), bytes.Contains(head, []byte("spec.dependencies")):
		return roomForKratixScripts
	case isLibrary(p):
		return 0
	}
	return roomForScripts
}

var (
	dataExtensions = []string{
		".yaml", ".yml", ".json", ".md", ".html", ".css", ".svg", ".xml", ".pem", ".crt", ".h", ".map", ".lock", ".sum",
	}
	// libraries hold most of an image's text and almost none of its pipeline's logic.
	libraries = []string{
		"/usr/share/", "/usr/include/", "/usr/lib/", "/usr/libexec/", "/var/lib/", "/var/cache/", "/usr/local/go/",
		"/go/pkg/", "/lib/python", "/lib/ruby/", "/lib/perl", "/site-packages/", "/node_modules/", "/gems/",
		"/google-cloud-sdk/", "/.git/",
	}
)
