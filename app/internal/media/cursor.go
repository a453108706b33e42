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
// reads one block, but cameras and editors do append data of their own.
func (c *cursor) requireLater(marker string) {
	block := make([]byte, 16<<10)
	for end := c.file.Size(); c.err == nil; end -= int64(len(block) - len(marker)) {
		start := max(c.offset, end-int64(len(block)))
		part := block[:end-start]
		_, c.err = io.ReadFull(io.NewSectionReader(c.file, start, end-start), part)
		if bytes.Contains(part, []byte(marker)) {
			return
		}
		c.require(start > c.offset)
	}
}
