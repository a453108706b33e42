package intent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// correction is an edit of the transcript: a patch, or else an instruction that replaces the original words.
type correction struct {
	Original    string `json:"original"`
	Instruction string `json:"instruction"`
	Patch       string `json:"patch"`
	// Scope, if set, is the lines to look in, without ToLine.
	Scope *struct {
		FromLine int `json:"fromLine"`
		ToLine   int `json:"toLine"`
	} `json:"scope"`
}

// apply returns the lines as corrected. It may change those that it is given.
func (c correction) apply(lines []string) []string {
	if patched, applied := applyPatch(lines, c.Patch); applied {
		return patched
	}
	from, to := 0, len(lines)
	if c.Scope != nil {
		from, to = max(from, c.Scope.FromLine), min(to, c.Scope.ToLine)
	}
	for i := from; i < to && c.Original != ""; i++ {
		if strings.Contains(lines[i], c.Original) {
			lines[i] = strings.Replace(lines[i], c.Original, c.Instruction, 1)
			break
		}
	}
	return lines
}

// remark puts a correction to the model, for a page that wants its transcript left as it is.
func (c correction) remark() string {
	if c.Original == "" {
		return fmt.Sprintf("(Correction: %s)", cmp.Or(c.Instruction, c.Patch))
	}
	return fmt.Sprintf("(Correction of %q: %s)", c.Original, cmp.Or(c.Instruction, c.Patch))
}

// hunk replaces one run of lines by another.
type hunk struct{ before, after []string }

// applyPatch applies all of a patch's hunks, or none.
func applyPatch(lines []string, patch string) (_ []string, applied bool) {
	hunks := parsePatch(patch)
	if len(hunks) == 0 {
		return nil, false
	}
	lines = slices.Clone(lines)
	for _, each := range hunks {
		at := findRun(lines, each.before, func(line string) string { return line })
		if at < 0 {
			at = findRun(lines, each.before, strings.TrimSpace)
		}
		if at < 0 {
			return nil, false
		}
		lines = slices.Replace(lines, at, at+len(each.before), each.after...)
	}
	return lines, true
}

// findRun returns where run first occurs in lines, compared in a normal form, or -1. An empty run is at the end.
func findRun(lines, run []string, normal func(string) string) int {
	if len(run) == 0 {
		return len(lines)
	}
	for at := 0; at+len(run) <= len(lines); at++ {
		if slices.EqualFunc(lines[at:at+len(run)], run, func(a, b string) bool { return normal(a) == normal(b) }) {
			return at
		}
	}
	return -1
}

// parsePatch returns the hunks between "*** Begin Patch" and "*** End Patch", or none if either is missing.
func parsePatch(patch string) []hunk {
	var hunks []hunk // nil until the patch begins
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if hunks == nil {
			if strings.TrimSpace(line) == "*** Begin Patch" {
				hunks = []hunk{{}}
			}
			continue
		}
		switch last := &hunks[len(hunks)-1]; {
		case strings.TrimSpace(line) == "*** End Patch":
			return slices.DeleteFunc(hunks, func(each hunk) bool { return each.before == nil && each.after == nil })
		case strings.HasPrefix(line, "*** "):
		case strings.HasPrefix(line, "@@"):
			hunks = append(hunks, hunk{})
		case strings.HasPrefix(line, "-"):
			last.before = append(last.before, line[1:])
		case strings.HasPrefix(line, "+"):
			last.after = append(last.after, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			last.before, last.after = append(last.before, line), append(last.after, line)
		}
	}
	return nil
}
