package watch

import (
	"hash/maphash"
	"strings"
)

// meaning says what a varying part of an event tells the reader.
type meaning int

const (
	notVarying meaning = iota
	// noise is a time of day, an address in memory, or the thread or the client of a panic.
	noise
	// detail is worth showing, and makes no event new: a request's id, or a duration.
	detail
	// subject is what the event is about, such as an order.
	subject
)

// folded is an event, taken apart into what its repeats share and what may differ.
type folded struct {
	// key is a hash of the text without what varies.
	key uint64
	// values are the details and the subjects, in order.
	values []string
	// subjects is a hash of the subjects alone, or zero if there are none.
	subjects uint64
}

var hashSeed = maphash.MakeSeed()

func mix(hash uint64, text string) uint64 { return hash*31 + maphash.String(hashSeed, text) }

// fold takes ids, times and addresses out of an event. Other numbers stay, since a 404 is not a 500.
// It runs on every event, so it scans by hand, with no regexp.
func fold(text string) (f folded) {
	kept := 0 // the text before this is in the key, or left out
	for at := 0; at < len(text); {
		if !isHex(text[at]) {
			at++
			continue
		}
		start, end, means := varyingFrom(text, at)
		if means != notVarying {
			f.key = mix(f.key+uint64(means), text[kept:start])
			kept = end
		}
		if means >= detail {
			f.values = append(f.values, text[start:end])
		}
		if means == subject {
			f.subjects = mix(f.subjects, text[start:end])
		}
		at = end
	}
	f.key = mix(f.key, text[kept:])
	return f
}

// varyingFrom finds a varying value that starts among the hexadecimal digits at an offset. With none, end is where they do.
func varyingFrom(text string, at int) (start, end int, means meaning) {
	const shortestID, uuidStart, uuidRest = 16, 8, "-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	end = at + spanOf(text[at:], isHex)
	switch {
	case end-at >= uuidStart && hasShape(text[end:], uuidRest):
		return end - uuidStart, end + len(uuidRest), meaningOfID(text[:end-uuidStart])
	case end-at >= shortestID && spanOf(text[at:], isDigit) == end-at:
		return at, end + fractionLength(text[end:]), meaningOfNumber(text[:at], text[at:end])
	case end-at >= shortestID && strings.HasSuffix(text[:at], "0x"):
		return at, end, noise
	case end-at >= shortestID:
		return at, end, meaningOfID(text[:at])
	case end-at == 1 && at > 0 && text[at]|' ' == 'd' && text[at-1]|' ' == 'i':
		if idStart, idEnd := requestIDAfter(text, end); idEnd > idStart {
			return idStart, idEnd, detail
		}
	}
	for start = at; start < end; start++ {
		if !isDigit(text[start]) {
			continue
		}
		digits := spanOf(text[start:], isDigit)
		if length, means := varyingNumber(text[:start], text[start:], digits); length > 0 {
			return start, start + length, means
		}
		start += digits
	}
	return at, end, notVarying
}

// varyingNumber returns the length of the varying value that begins text, which starts with some digits, or 0 if there is none.
func varyingNumber(before, text string, digits int) (int, meaning) {
	rest := text[digits:]
	switch {
	case digits <= 2 && hasShape(rest, ":00:00"):
		end := digits + len(":00:00")
		return end + fractionLength(text[end:]), noise
	case digits == 4 && text[:2] == "20" && (hasShape(rest, "-00-00T0") || hasShape(rest, "-00-00 00:") || hasShape(rest, "/00/00 00:")):
		return len("2000-00-00"), noise
	case text[0] == '1' && (digits == 10 || digits == 13): // seconds and milliseconds; finer ones are as long as an id
		return digits + fractionLength(rest), meaningOfNumber(before, text[:digits])
	case strings.HasPrefix(text, "0x") && spanOf(text[2:], isHex) > 8: // shorter ones are error codes
		return 2 + spanOf(text[2:], isHex), noise
	case strings.HasSuffix(before, "goroutine "), strings.HasPrefix(rest, ") panicked at "):
		return digits, noise
	case strings.HasPrefix(rest, ": ") && strings.HasSuffix(before, ":") && strings.Contains(before[max(0, len(before)-64):], "panic serving "):
		return digits, noise
	case before != "" && isAlphanumeric(before[len(before)-1]):
		return 0, notVarying
	}
	number := digits + fractionLength(rest)
	if unit := durationUnitLength(text[number:]); unit > 0 {
		return number + unit, detail
	}
	return 0, notVarying
}

func fractionLength(text string) int {
	if hasShape(text, ".0") || hasShape(text, ",0") {
		return 1 + spanOf(text[1:], isDigit)
	}
	return 0
}

func durationUnitLength(text string) int {
	if strings.IndexByte(text[:min(len(text), len(" ms"))], 's') < 0 {
		return 0
	}
	for _, unit := range [...]string{"ms", " ms", "s", "µs", "us", "ns"} {
		if rest, found := strings.CutPrefix(text, unit); found && (rest == "" || !isAlphanumeric(rest[0])) {
			return len(unit)
		}
	}
	return 0
}
