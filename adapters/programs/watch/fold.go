package watch

import "strings"

// foldKey returns an event without what differs between repeats of it: requests' ids, times of day,
// Unix times, addresses in memory, and the thread and client of a panic. Other numbers stay,
// since a 404 is not a 500. It runs on every event, so it scans by hand, with no regexp.
func foldKey(text string) string {
	var key strings.Builder
	key.Grow(len(text))
	kept := 0 // the text before this is in the key, or left out
	for at := 0; at < len(text); {
		if !isHex(text[at]) {
			at++
			continue
		}
		start, end, found := varyingFrom(text, at)
		if found {
			key.WriteString(text[kept:start])
			kept = end
		}
		at = end
	}
	key.WriteString(text[kept:])
	return key.String()
}

// varyingFrom finds a varying value that starts among the hexadecimal digits at an offset. With none, end is where they do.
func varyingFrom(text string, at int) (start, end int, found bool) {
	const shortestID, uuidStart, uuidRest = 16, 8, "-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	end = at + spanOf(text[at:], isHex)
	switch {
	case end-at >= uuidStart && hasShape(text[end:], uuidRest):
		return end - uuidStart, end + len(uuidRest), true
	case end-at >= shortestID:
		return at, end + fractionLength(text[end:]), true
	}
	for start = at; start < end; start++ {
		if !isDigit(text[start]) {
			continue
		}
		digits := spanOf(text[start:], isDigit)
		if length := varyingLength(text[:start], text[start:], digits); length > 0 {
			return start, start + length, true
		}
		start += digits
	}
	return at, end, false
}

// varyingLength returns the length of the varying value that begins text, which starts with some digits, or 0 if there is none.
func varyingLength(before, text string, digits int) int {
	rest := text[digits:]
	switch {
	case digits <= 2 && hasShape(rest, ":00:00"):
		end := digits + len(":00:00")
		return end + fractionLength(text[end:])
	case text[0] == '1' && (digits == 10 || digits == 13): // seconds and milliseconds; finer ones are as long as an id
		return digits + fractionLength(rest)
	case strings.HasPrefix(text, "0x") && spanOf(text[2:], isHex) > 8: // shorter ones are error codes
		return 2 + spanOf(text[2:], isHex)
	case strings.HasSuffix(before, "goroutine "), strings.HasPrefix(rest, ") panicked at "):
		return digits
	case strings.HasPrefix(rest, ": ") && strings.HasSuffix(before, ":") && strings.Contains(before[max(0, len(before)-64):], "panic serving "):
		return digits
	}
	return 0
}

func fractionLength(text string) int {
	if hasShape(text, ".0") || hasShape(text, ",0") {
		return 1 + spanOf(text[1:], isDigit)
	}
	return 0
}
