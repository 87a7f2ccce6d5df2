package schedulerlog

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"
	"time"
)

// maxLineLength is the most that is read of one line.
const maxLineLength = 64 << 10

// Cursor is a position in a container's log, which lets a broken stream be resumed with no line lost or repeated.
// A time alone is not enough: the kubelet resumes only from a whole second, and lines may share a timestamp.
type Cursor struct {
	// Time is the timestamp of the last line that was read, or the time to start from.
	Time time.Time
	// seen counts the lines read so far that have exactly that timestamp.
	seen int
}

// Lines yields the lines of stream that come after the cursor, and advances it.
// Each line of stream must start with an RFC 3339 timestamp and a space, which are removed.
func (c *Cursor) Lines(stream io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		from, skip := c.Time, c.seen
		for stamped := range wholeLines(stream) {
			stamp, line, _ := strings.Cut(stamped, " ")
			at, err := time.Parse(time.RFC3339Nano, stamp)
			switch {
			case err != nil || at.Before(from):
				continue
			case at.Equal(from) && skip > 0:
				skip--
				continue
			case at.After(c.Time):
				c.Time, c.seen = at, 1
			case at.Equal(c.Time):
				c.seen++
			}
			if !yield(line) {
				return
			}
		}
	}
}

// wholeLines yields each line that has its line end, cut to maxLineLength.
func wholeLines(stream io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		reader := bufio.NewReaderSize(stream, maxLineLength)
		for {
			start, err := reader.ReadSlice('\n')
			line := strings.TrimRight(string(start), "\r\n")
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
			if err != nil || !yield(line) {
				return
			}
		}
	}
}
