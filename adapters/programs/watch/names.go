package watch

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// requestIDAfter finds the value, of whatever form, after a name such as request_id that ends at an offset.
func requestIDAfter(text string, at int) (start, end int) {
	start = at + spanOf(text[at:], isSeparator)
	if start == at || !namesARequest(nameBefore(text[:at])) {
		return 0, 0
	}
	end = start + spanOf(text[start:], isNamePart)
	if !strings.ContainsAny(text[at:start], "=:") && !strings.ContainsAny(text[start:end], "0123456789") {
		return 0, 0 // a sentence goes on
	}
	return start, end
}

// meaningOfID judges an id by the text before it. Loggers put a request's id, with no name, in brackets or beside the level.
func meaningOfID(before string) meaning {
	if name := nameBefore(before); name == "" || namesARequest(name) || slices.Contains(levels, name) {
		return detail
	}
	return subject
}

// meaningOfNumber judges a number that is as long as a Unix time.
func meaningOfNumber(before, digits string) meaning {
	name := nameBefore(before)
	seconds, _ := strconv.ParseInt(digits[:10], 10, 64) // they are digits
	switch {
	case slices.Contains(timeNames, name) || hasAnySuffix(name, "time", "stamp", "_date", "_at", "edat", "_ts"):
		return noise
	case name == "" || namesARequest(name) || time.Since(time.Unix(seconds, 0)).Abs() < 24*time.Hour:
		return detail
	}
	return subject
}

var (
	levels    = strings.Fields("debug info notice warn warning error err fatal critical panic")
	timeNames = strings.Fields("at t ts now since until expires exp iat date")
)

func namesARequest(name string) bool {
	name = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, "uuid"), "id"), "_-")
	return name == "r" || hasAnySuffix(name, "req", "request", "trace", "traceparent", "span", "correlation", "-ray")
}

// nameBefore returns, in lower case, the word that names the value after text, or "".
func nameBefore(text string) string {
	if hasAnySuffix(text, " [", " (") {
		return ""
	}
	rest, name := lastWord(text[max(0, len(text)-64):])
	if _, owner := lastWord(rest); name == "id" && namesARequest(owner) {
		return owner
	}
	return name
}

func lastWord(text string) (rest, word string) {
	text = strings.TrimRightFunc(text, func(r rune) bool { return r < 0x80 && isSeparator(byte(r)) })
	rest = strings.TrimRightFunc(text, func(r rune) bool { return r >= 0x80 || isNamePart(byte(r)) })
	if rest == text || isDigit(text[len(rest)]) {
		return rest, ""
	}
	return rest, strings.ToLower(text[len(rest):])
}

func isSeparator(c byte) bool { return strings.IndexByte(` =:"'#/{([\.`, c) >= 0 }

func isNamePart(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }
