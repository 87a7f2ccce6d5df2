package image

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

func gzipped(t testing.TB, files kratix.Files) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(files.Tar(t)) // It writes to memory.
	w.Close()
	return out.Bytes()
}

func scanned(t *testing.T, files kratix.Files) *Image {
	t.Helper()
	l, err := scanLayer(bytes.NewReader(files.Tar(t)), maxUnpacked)
	must.Do(t, err)
	return &Image{layers: []*layer{l}}
}

func TestThePathIsFoundWhereverItLiesInAProgram(t *testing.T) {
	for _, offset := range []int{1, maxScript - 30, maxScript - 20, maxScript - 10, maxScript + 1, 2*maxScript - 50} {
		file, _ := scanned(t, kratix.Files{"/a": strings.Repeat("\x00", offset) + evidence.StaticDir + "\x00"}).Open("/a")
		if !file.ContainsPath || file.Text != "" {
			t.Errorf("at %d: mentions is %v, with %d bytes kept", offset, file.ContainsPath, len(file.Text))
		}
	}
}

func TestAnIndexStaysSmallAndKeepsThePipelinesScript(t *testing.T) {
	files := kratix.Files{"/z/run": "cat /kratix/input/object.yaml", "/z/huge": strings.Repeat("a", maxScript+1)}
	for i := range 400 {
		files[fmt.Sprint("/opt/tool", i)] = strings.Repeat("a", 16<<10)
		files[fmt.Sprint("/usr/lib/python3/module", i)] = "import os"
	}
	im := scanned(t, files)
	run, _ := im.Open("/z/run")
	huge, _ := im.Open("/z/huge")
	library, exists := im.Open("/usr/lib/python3/module7")
	weight := im.layers[0].weight
	if weight > roomForKratixScripts || run.Text == "" || !huge.TooLarge || !exists || library.Text != "" {
		t.Errorf("weight %d, script %+v, huge %v, library %+v", weight, run, huge.TooLarge, library)
	}
}

func TestLimits(t *testing.T) {
	zeros := gzipped(t, kratix.Files{"/a": strings.Repeat("\x00", 2<<20)})
	_, err := scanLayer(bytes.NewReader(zeros), 1<<20)
	if err == nil || !strings.Contains(err.Error(), "more than 1 MiB") {
		t.Errorf("unpacked size: got %v", err)
	}
	links := kratix.Files{}
	for i := range 3000 {
		links[fmt.Sprint("/", i)] = "-> " + strings.Repeat("a", 3000)
	}
	if _, err := scanLayer(bytes.NewReader(links.Tar(t)), maxUnpacked); !errors.Is(err, errTooManyFiles) {
		t.Errorf("index: got %v", err)
	}
	if err := checkSize(&v1.Manifest{Layers: []v1.Descriptor{{Size: maxSize}, {Size: 1}}}); err == nil {
		t.Error("an image past the size limit passed")
	}
	truncated := kratix.Files{"/a": strings.Repeat("a", 4096)}.Tar(t)[:1024]
	if _, err := scanLayer(bytes.NewReader(truncated), maxUnpacked); err == nil {
		t.Error("a truncated layer passed")
	}
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c := newCache[int](4000)
	c.put("a", 1, 1000)
	c.put("b", 2, 1000)
	c.get("a")
	c.put("c", 3, 1000)
	_, hasA := c.get("a")
	if _, hasB := c.get("b"); !hasA || hasB {
		t.Errorf("has a: %v, has b: %v", hasA, hasB)
	}
}

func FuzzLayer(f *testing.F) {
	f.Add(kratix.Files{
		"/a/": "", "/a/b": "-> ../c", "/c": "kratix", "/d": "=> c", "/a/.wh.e": "", "/a/.wh..wh..opq": "",
	}.Tar(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := scanLayer(bytes.NewReader(data), 4<<20)
		if err != nil {
			return
		}
		im := &Image{layers: []*layer{l, l}}
		for p, e := range l.entries {
			if _, isFile := im.Open(p); isFile != (e.kind == regular) {
				t.Errorf("%q is %v, and Open says %v", p, e.kind, isFile)
			}
		}
	})
}

// BenchmarkScan compares a scan with the standard library's decompression alone, on a layer that holds this program.
func BenchmarkScan(b *testing.B) {
	program, err := os.ReadFile(os.Args[0])
	must.Do(b, err)
	blob := gzipped(b, kratix.Files{"/bin/program": string(program)})
	for name, read := range map[string]func(io.Reader) error{
		"scan": func(r io.Reader) error {
			_, err := scanLayer(r, maxUnpacked)
			return err
		},
		"gunzip": func(r io.Reader) error {
			unpacked, err := gzip.NewReader(r)
			if err == nil {
				_, err = io.Copy(io.Discard, unpacked)
			}
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(program)))
			for b.Loop() {
				if err := read(bytes.NewReader(blob)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
