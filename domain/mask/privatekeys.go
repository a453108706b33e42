package mask

import "strings"

const (
	// longestKeyLines ends a key that has lost its last line. One of 8,192 bits has 100.
	longestKeyLines = 200
	// shortestFullLine is less than any line of a key but the last.
	shortestFullLine = 44
)

// PrivateKeys masks the private keys in a text, of which it must be given every line in order.
// It hides only their base64, since each line may have a label, and other programs' lines may come between.
type PrivateKeys struct {
	linesLeft int
	// lastLineAt is 1 more than the column of the key's latest full line, where its short last line will be too.
	lastLineAt int
}

// Mask masks the next line.
func (k *PrivateKeys) Mask(line string) string {
	// One byte is found much sooner than a phrase.
	if k.linesLeft == 0 && (!strings.Contains(line, "Y") || !strings.Contains(line, "PRIVATE KEY")) {
		return line
	}
	k.linesLeft = max(0, k.linesLeft-1)
	edit := editor{line: line}
	at := 0
	for {
		begin := armour(line[at:], "-----BEGIN ").after(at)
		end := armour(line[max(at, begin.end):], "-----END ").after(max(at, begin.end))
		switch {
		case begin != span{} && end != span{}:
			edit.hide(span{begin.end, end.start})
		case begin != span{}:
			*k = PrivateKeys{linesLeft: longestKeyLines}
			k.hideBase64(&edit, span{begin.end, len(line)})
			return edit.result()
		case end != span{}:
			k.hideBase64(&edit, span{at, end.start})
		default:
			k.hideBase64(&edit, span{at, len(line)})
			return edit.result()
		}
		*k = PrivateKeys{}
		at = end.end
	}
}

func (k *PrivateKeys) hideBase64(edit *editor, within span) {
	for at := within.start; at < within.end && k.linesLeft > 0; {
		length := spanOf(edit.line[at:within.end], isBase64)
		if length >= shortestFullLine {
			k.lastLineAt = at + 1
		}
		if length >= shortestFullLine || at+1 == k.lastLineAt && length%4 == 0 && endsKeyLine(edit.line[at+length:within.end]) {
			edit.hide(span{at, at + length})
		}
		at += max(length, 1)
	}
}

// endsKeyLine tells the end of a key's line, or of the string that quotes it, from the rest of a sentence.
func endsKeyLine(rest string) bool {
	return spanOf(rest, isSpace) == len(rest) || strings.IndexByte(`\"'`, rest[0]) >= 0
}

// armour finds a private key's first or last line, such as -----BEGIN RSA PRIVATE KEY-----.
func armour(text, opening string) span {
	for at := 0; ; {
		_, after, found := strings.Cut(text[at:], opening)
		if !found {
			return span{}
		}
		at = len(text) - len(after)
		kind := after[:spanOf(after, func(c byte) bool { return isUpper(c) || c == ' ' })]
		if strings.Contains(kind, "PRIVATE KEY") && strings.HasPrefix(after[len(kind):], "-----") {
			return span{at - len(opening), at + len(kind) + len("-----")}
		}
	}
}

// isArmour reports whether a line is only the first or the last of a private key.
func isArmour(line string) bool {
	whole := span{0, len(line)}
	return armour(line, "-----BEGIN ") == whole || armour(line, "-----END ") == whole
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
