// Package units spells out numbers for messages, so that a message about a
// limit is derived from the limit. It is pure, and every layer may import it.
package units

import "strconv"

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
