package watch

import (
	"slices"
	"strings"
)

// usualScripts tell pnpm's label for a top-level package, as in "web dev:", from the start of a sentence.
var usualScripts = []string{"dev", "start", "serve", "watch", "build", "test", "preview"}

// splitLabel takes off what a runner of several programs puts before each line of one.
// The source names that program, and is "" if the line has no label.
func splitLabel(line string) (source, text string) {
	if hasShape(line, "0000-00-00T00:00:00.000000000") { // Docker's time, which a program's own log is unlikely to have
		return "", withoutTime(line)
	}
	labelled := line
	if hasShape(line, "00:00:00 ") { // foreman's time
		labelled = line[len("00:00:00 "):]
	}
	length := labelLength(labelled)
	if length == 0 {
		return "", line
	}
	return labelled[:length], withoutTime(strings.TrimPrefix(labelled[length:], " "))
}

// labelLength returns the length of the label that begins a line, or 0.
func labelLength(line string) int {
	name := firstWord(line)
	if name == "" {
		return 0
	}
	padded := skipSpace(line[len(name):])
	next := firstWord(padded)
	switch {
	case name[0] == '[' && (strings.HasSuffix(name, "]") || strings.HasSuffix(name, "]:")): // concurrently's "[web]", Yarn's "[web]:"
		return len(name)
	case isTask(name): // Turborepo's "web:dev:"
		return len(name)
	case name[0] == '[' && next == "]", // npm-run-all's "[web  ]"
		next == "|" && spanOf(name, isDigit) < len(name), // Compose's and foreman's "web-1  |", but not a line's number
		isScriptOf(name, next):                           // pnpm's "apps/web dev:"
		return len(line) - len(padded) + len(next)
	}
	return 0
}

func isTask(word string) bool {
	if !strings.HasSuffix(word, ":") {
		return false
	}
	_, task, _ := strings.Cut(word, ":")
	return task != "" && isLower(task[0]) && !isUpper(word[0])
}

func isScriptOf(folder, word string) bool {
	script, ended := strings.CutSuffix(word, ":")
	if !ended || script == "" || !isLower(script[0]) || strings.Contains(folder, ":") {
		return false
	}
	script, _, _ = strings.Cut(script, ":")
	return strings.Contains(folder, "/") || slices.Contains(usualScripts, script)
}

// withoutTime takes off the time that Docker can put before a line.
func withoutTime(line string) string {
	if !hasShape(line, "0000-00-00T00:00:00") {
		return line
	}
	_, text, _ := strings.Cut(line, " ")
	// The time may be the program's own, and the space then pads a short level, as in " INFO".
	if len(text) > 1 && text[0] == ' ' && isUpper(text[1]) {
		return text[1:]
	}
	return text
}
