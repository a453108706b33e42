package mask

import "strings"

const (
	// longestKeyLines ends a key that has lost its last line. One of 8,192 bits has 100.
	longestKeyLines = 200
	// shortestFullLine is less than any line of a key but the last.
	shortestFullLine = 44
)

// privateKeys masks the private keys in a text, of which it must be given every line in order.
// It hides only their base64, since each line may have a label, and other programs' lines may come between.
type privateKeys struct {
	linesLeft int
	// lastLineAt is 1 more than the column of the key's latest full line, where its short last line will be too.
	lastLineAt int
}

// mask masks the next line.
func (k *privateKeys) mask(line string) string {
	// One byte is found much sooner than a phrase.
	if k.linesLeft == 0 && (!strings.Contains(line, "Y") || !strings.Contains(line, "PRIVATE KEY")) {
		return line
	}
	k.linesLeft = max(0, k.linesLeft-1)
	var secrets []span
	at := 0
	for {
		begin := armour(line[at:], "-----BEGIN ").after(at)
		end := armour(line[max(at, begin.end):], "-----END ").after(max(at, begin.end))
		switch {
		case begin != span{} && end != span{}:
			secrets = append(secrets, span{begin.end, end.start}.after(0))
		case begin != span{}:
			*k = privateKeys{linesLeft: longestKeyLines}
			return hide(line, append(secrets, k.base64In(line, span{begin.end, len(line)})...))
		case end != span{}:
			secrets = append(secrets, k.base64In(line, span{at, end.start})...)
		default:
			return hide(line, append(secrets, k.base64In(line, span{at, len(line)})...))
		}
		*k = privateKeys{}
		at = end.end
	}
}

func (k *privateKeys) base64In(line string, within span) (secrets []span) {
	for at := within.start; at < within.end && k.linesLeft > 0; {
		length := spanOf(line[at:within.end], isBase64)
		if length >= shortestFullLine {
			k.lastLineAt = at + 1
		}
		if length >= shortestFullLine || at+1 == k.lastLineAt && length%4 == 0 && endsKeyLine(line[at+length:within.end]) {
			secrets = append(secrets, span{at, at + length})
		}
		at += max(length, 1)
	}
	return secrets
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
