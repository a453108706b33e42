package watch

import "strings"

// foldKey returns an event without what differs between repeats of it: times of day, Unix
// times, addresses in memory, and the goroutine and client of a Go panic. Other numbers
// stay, since a 404 is not a 500. It runs on every event, so it scans by hand, with no regexp.
func foldKey(text string) string {
	var key strings.Builder
	key.Grow(len(text))
	kept := 0 // the text before this is in the key, or left out
	for at := 0; at < len(text); {
		if !isDigit(text[at]) {
			at++
			continue
		}
		varying := varyingLength(text[:at], text[at:])
		if varying == 0 {
			at += spanOf(text[at:], isDigit)
			continue
		}
		key.WriteString(text[kept:at])
		at += varying
		kept = at
	}
	key.WriteString(text[kept:])
	return key.String()
}

// varyingLength returns the length of the varying value that begins text, which starts with a digit, or 0 if there is none.
func varyingLength(before, text string) int {
	digits := spanOf(text, isDigit)
	rest := text[digits:]
	switch {
	case digits <= 2 && hasShape(rest, ":00:00"):
		end := digits + len(":00:00")
		return end + fractionLength(text[end:])
	case text[0] == '1' && (digits == 10 || digits == 13 || digits == 16 || digits == 19): // from seconds to nanoseconds
		return digits + fractionLength(rest)
	case strings.HasPrefix(text, "0x") && spanOf(text[2:], isHex) > 8: // shorter ones are error codes
		return 2 + spanOf(text[2:], isHex)
	case strings.HasSuffix(before, "goroutine "):
		return digits
	case strings.HasPrefix(rest, ": ") && strings.HasSuffix(before, ":") && strings.Contains(before[max(0, len(before)-64):], "panic serving "):
		return digits
	}
	return 0
}

// hasShape reports whether text begins with shape, in which 0 stands for any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

func fractionLength(text string) int {
	if hasShape(text, ".0") || hasShape(text, ",0") {
		return 1 + spanOf(text[1:], isDigit)
	}
	return 0
}

func spanOf(text string, belongs func(byte) bool) int {
	length := 0
	for length < len(text) && belongs(text[length]) {
		length++
	}
	return length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isHex(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }
