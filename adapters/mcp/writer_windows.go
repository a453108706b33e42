package mcp

import "io"

func nonBlockingWrite(io.Writer) func([]byte) int { return writeNothing }
