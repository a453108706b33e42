//go:build unix

package terminal

import "os"

// takesEscapes reports whether file is a terminal that acts on ANSI escapes.
func takesEscapes(file *os.File) bool { return Is(file) }
