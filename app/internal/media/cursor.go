package media

import (
	"bufio"
	"bytes"
	"io"
)

// cursor reads through a file's structure. It keeps its first error, and from then on reads zeros.
type cursor struct {
	file     *io.SectionReader
	buffered *bufio.Reader
	offset   int64
	err      error
	scratch  [32]byte
}

func newCursor(file *io.SectionReader, offset int64) *cursor {
	return &cursor{file: file, offset: offset, buffered: bufio.NewReader(io.NewSectionReader(file, offset, file.Size()-offset))}
}

// next reads a few bytes, which are valid until its next call.
func (c *cursor) next(size int) []byte {
	data := c.scratch[:size]
	clear(data)
	copy(data, c.peek(int64(size)))
	c.skip(int64(size))
	return data
}

// peek returns the start of the next size bytes, as much of them as is buffered at once.
func (c *cursor) peek(size int64) []byte {
	c.require(size >= 0 && c.offset+size <= c.file.Size())
	if c.err != nil {
		return nil
	}
	var data []byte
	data, c.err = c.buffered.Peek(int(min(size, int64(c.buffered.Size()))))
	return data
}

func (c *cursor) skip(size int64) {
	c.require(size >= 0 && c.offset+size <= c.file.Size())
	if c.err == nil {
		c.offset += size
		_, c.err = c.buffered.Discard(int(size))
	}
}

func (c *cursor) require(sound bool) {
	if c.err == nil && !sound {
		c.err = errDamaged
	}
}

// requireLater looks for an end marker in the rest of the file. It searches backwards, and so mostly
// reads one block, but cameras and editors do append data of their own. It is a cursor's last use.
func (c *cursor) requireLater(marker string) {
	block := int64(c.buffered.Size())
	for end := c.file.Size(); c.err == nil; end -= block - int64(len(marker)) {
		start := max(c.offset, end-block)
		c.buffered.Reset(io.NewSectionReader(c.file, start, end-start))
		var part []byte
		part, c.err = c.buffered.Peek(int(end - start))
		if bytes.Contains(part, []byte(marker)) {
			return
		}
		c.require(start > c.offset)
	}
}
