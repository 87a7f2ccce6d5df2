package render

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// lineFormats returns the line-based formats and raw.
func lineFormats() []v1alpha1.Format {
	names := []v1alpha1.Format{v1alpha1.FormatRaw}
	for _, name := range formats {
		if _, lineBased := fileFormats[name].syntax.(*format.Dialect); lineBased {
			names = append(names, name)
		}
	}
	return names
}

// sampleInput returns the start of a file, the pattern of its options, and a layer that changes it.
func sampleInput(name v1alpha1.Format) (start, option string, edit []Layer) {
	switch {
	case name == v1alpha1.FormatRaw:
		return "start\n", "o%d 1;\n", layers(`{edits: [{after: start, insert: a}], misc: b}`)
	case name == v1alpha1.FormatRedis:
		return "", "o%d 1\n", layers(`o1: 2`)
	case HasSections(name):
		return "[s]\n", "o%d = 1\n", layers(`s: {o1: 2}`)
	}
	return "", "o%d = 1\n", layers(`o1: 2`)
}

// fill repeats a pattern, which may hold a %d, up to the size of the largest base.
func fill(start, pattern string) []byte {
	content := []byte(start)
	if !strings.Contains(pattern, "%d") {
		return append(content, strings.Repeat(pattern, (MaxBytes-100-len(start))/len(pattern))...)
	}
	for i := 0; len(content) < MaxBytes-100; i++ {
		content = fmt.Appendf(content, pattern, i)
	}
	return content
}

// peakHeap returns how far the heap grows, garbage included, while f runs.
func peakHeap(f func()) uint64 {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC()
	before := heap()
	done := make(chan struct{})
	go func() {
		f()
		close(done)
	}()
	for peak := before; ; {
		select {
		case <-done:
			return max(peak, heap()) - before
		case <-time.After(time.Millisecond):
			peak = max(peak, heap())
		}
	}
}

// costliest has, for each shape of base, the format in which it costs most. With -full, every format is tried.
var costliest = map[string]v1alpha1.Format{
	"options": "logging", "one option": "logging", "sections": "oslo", "blank lines": "ini", "references": "paste",
	"words": "redis", "open list": "libvirt", "open quote": "grafana",
}

func TestALargeBaseOfAnyShape(t *testing.T) {
	var most uint64
	for _, name := range lineFormats() {
		start, option, edit := sampleInput(name)
		first := start + fmt.Sprintf(option, 0)
		open := strings.TrimSuffix(first, "1\n")
		for shape, parts := range map[string][2]string{
			"options":      {start, option},
			"one option":   {start, strings.ReplaceAll(option, "%d", "aaaaa")},
			"sections":     {start, "[sect%d]\n"},
			"blank lines":  {first, "\n"},
			"continuation": {first, " a\n"},
			"faults":       {first, "\xff\n"},
			"references":   {open, "$a %(a)s and some text "},
			"escapes":      {open, "$$%%"},
			"words":        {open, "a "},
			"open list":    {open + "[", "1,"},
			"open quote":   {open + `"""`, "\n"},
		} {
			if !*full && costliest[shape] != name {
				continue
			}
			in := Input{Format: name, Base: fill(parts[0], parts[1]), Layers: edit}
			mebibytes := peakHeap(func() { File(in) }) >> 20
			most = max(most, mebibytes)
			if mebibytes >= 100 {
				t.Errorf("%s, %s: %d MiB", name, shape, mebibytes)
			}
		}
	}
	t.Logf("at most %d MiB", most)
}

func BenchmarkLineFormats(b *testing.B) {
	for _, name := range lineFormats() {
		for _, options := range []int{100, 1000} {
			base, option, edit := sampleInput(name)
			for i := range options {
				base += "# What this option does.\n" + fmt.Sprintf(option, i)
			}
			b.Run(fmt.Sprintf("%s/%d", name, options), func(b *testing.B) {
				in := Input{Format: name, Base: []byte(base), Layers: edit}
				for b.Loop() {
					mustRender(b, in)
				}
			})
		}
	}
}
