package mcp

import "io"

// newTryWriter returns a function that writes nothing, since any write to a Windows pipe may block.
func newTryWriter(io.Writer) func(data []byte) (rest []byte) {
	return func(data []byte) []byte { return data }
}
