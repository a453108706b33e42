// Package units holds text to a limit, and spells a limit out for the message
// about it. The domain and the layers around it share it.
package units

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Bytes spells a size in the largest unit that divides it: "256 bytes", "64 KiB", "2 GiB".
func Bytes(size int64) string {
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size == 0 || size%1024 != 0 {
			break
		}
		size, unit = size/1024, larger
	}
	return Count(size) + " " + unit
}

// Count spells a number with commas between thousands: "4,096".
func Count(count int64) string {
	text := strconv.FormatInt(count, 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Head returns the start of text: at most size bytes, in whole characters.
// What it cuts is a copy, so that it does not keep a long text in memory.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return strings.Clone(text[:size])
}

// Tail is like [Head], but returns the end of text.
func Tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	start := len(text) - size
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return strings.Clone(text[start:])
}
