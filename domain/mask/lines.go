package mask

import "strings"

// Lines masks the secrets that only the lines before them give away: a private key, and a value whose name ends
// the line above, as in a Kubernetes manifest. It must be given every line in order. Its zero value is ready.
type Lines struct {
	keys     privateKeys
	previous string
}

// Mask masks the next line.
func (l *Lines) Mask(line string) string {
	previous := l.previous
	l.previous = line
	line = l.keys.mask(line)
	if !mayContinue(line) {
		return line
	}
	// The two lines are read as one, less a diff's sign.
	start := spanOf(line[:1], func(c byte) bool { return c == '+' || c == '-' })
	previous = strings.TrimRight(previous[max(0, len(previous)-window):], " \t") + " "
	if !rule("continuation").matches(head(line[start:])) || isBareWord(line[start:]) && !rule("blockStart").matches(previous) {
		return line
	}
	joined := previous + line[start:]
	var secrets []span
	for _, secret := range secretsIn(joined) {
		if secret.start >= len(previous) {
			secrets = append(secrets, secret.after(start-len(previous)))
		}
	}
	return hide(line, secrets)
}

// mayContinue spares nearly all lines of a log the patterns: such a line is indented, and begins like a value.
func mayContinue(line string) bool {
	text := strings.TrimLeft(line, "+- \t")
	return len(text) < len(line) && len(text) >= shortestValue &&
		(startsWithAny(text, `"'<vV`) || strings.HasPrefix(text, "string(") || isBareWord(text))
}

func isBareWord(text string) bool {
	text = strings.TrimSpace(text)
	return !startsWithAny(text, `"'<`) && !strings.Contains(text, " ")
}
