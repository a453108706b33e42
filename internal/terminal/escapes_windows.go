package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesEscapes asks a console to act on ANSI escapes, which it may otherwise print, and reports whether it agrees.
func takesEscapes(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
