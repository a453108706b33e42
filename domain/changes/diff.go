package changes

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

const (
	// maxComparedBytes bounds the part of a file that is compared line by line, which takes 30 times as much memory.
	maxComparedBytes = 2 << 20
	// marginLines are kept around the changed part. They give the context, and the start of any private key that it lies in.
	marginLines = 100
)

// Patch is a change as text.
type Patch struct {
	// Text is the file's part of a diff in git's format. It is empty if that format cannot say what changed.
	Text           string
	Added, Removed int
	// Binary is set if the content is no UTF-8 text, and TooLong if too much of it differs. There are then no counts.
	Binary, TooLong bool
}

// Diff compares two known states of the file at path. The lines are compared as they are, and then masked.
func Diff(path string, before, after State, masker *mask.Masker) Patch {
	if before.Exists() && after.Exists() && before.Link != after.Link { // git takes this for one file's end, and another's beginning
		gone, made := Diff(path, before, State{}, masker), Diff(path, State{}, after, masker)
		if gone.Text == "" || made.Text == "" {
			return Patch{Binary: true}
		}
		return Patch{Text: gone.Text + made.Text, Added: made.Added, Removed: gone.Removed}
	}
	var patch Patch
	var hunks string
	if before.Digest != after.Digest {
		old, next, skippedLines := differingPart(before.Content, after.Content)
		if isBinary(before.Content, old) || isBinary(after.Content, next) {
			return Patch{Binary: true}
		}
		if len(old)+len(next) > maxComparedBytes {
			return Patch{TooLong: true}
		}
		hunks = maskedHunks(old, next, skippedLines, masker)
		patch.Added, patch.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	}
	patch.Text = header(path, before, after, hunks != "") + hunks
	return patch
}

// isBinary looks for a zero byte where git does. The part that would be shown must also be UTF-8, to be stored as it is.
func isBinary(content, shown []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 || !utf8.Valid(shown)
}

// differingPart drops the lines that both texts begin and end with, but for a margin.
func differingPart(old, next []byte) (oldPart, nextPart []byte, skippedLines int) {
	start, end := 0, 0
	for start < min(len(old), len(next)) && old[start] == next[start] {
		start++
	}
	for end < min(len(old), len(next))-start && old[len(old)-1-end] == next[len(next)-1-end] {
		end++
	}
	for range marginLines {
		start = bytes.LastIndexByte(old[:max(0, start-1)], '\n') + 1
		if lineEnd := bytes.IndexByte(old[len(old)-end:], '\n'); lineEnd >= 0 {
			end -= lineEnd + 1
		} else {
			end = 0
		}
	}
	return old[start : len(old)-end], next[start : len(next)-end], bytes.Count(old[:start], []byte{'\n'})
}

// maskedHunks takes each line of the hunks from the masked texts, since a secret may be known only by the lines above it.
func maskedHunks(old, next []byte, skippedLines int, masker *mask.Masker) string {
	oldLines, nextLines := strings.Split(masker.Text(string(old)), "\n"), strings.Split(masker.Text(string(next)), "\n")
	var hunks strings.Builder
	var oldAt, nextAt int
	_, raw, _ := strings.Cut(string(diff.Diff("a", old, "b", next)), "+++ b\n")
	for line := range strings.Lines(raw) {
		switch line[0] {
		case '@':
			var oldCount, nextCount int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldAt, &oldCount, &nextAt, &nextCount) // the library writes no other form
			fmt.Fprintf(&hunks, "@@ -%d,%d +%d,%d @@\n", oldAt+skippedLines, oldCount, nextAt+skippedLines, nextCount)
		case '-':
			hunks.WriteString("-" + oldLines[oldAt-1] + "\n")
			oldAt++
		case '+':
			hunks.WriteString("+" + nextLines[nextAt-1] + "\n")
			nextAt++
		case ' ':
			hunks.WriteString(" " + slices.MinFunc([]string{oldLines[oldAt-1], nextLines[nextAt-1]}, byMasking) + "\n")
			oldAt, nextAt = oldAt+1, nextAt+1
		default:
			hunks.WriteString(line)
		}
	}
	return hunks.String()
}

// byMasking puts the more masked of two forms of a line first.
func byMasking(a, b string) int { return mask.Count(a, b) - mask.Count(b, a) }

func header(path string, before, after State, hasHunks bool) string {
	old, next := domain.QuotePath("a/"+path), domain.QuotePath("b/"+path)
	text := "diff --git " + old + " " + next + "\n"
	switch {
	case !before.Exists():
		text, old = text+"new file mode "+gitMode(after)+"\n", "/dev/null"
	case !after.Exists():
		text, next = text+"deleted file mode "+gitMode(before)+"\n", "/dev/null"
	case gitMode(before) != gitMode(after):
		text += "old mode " + gitMode(before) + "\nnew mode " + gitMode(after) + "\n"
	case !hasHunks:
		return ""
	}
	if hasHunks {
		text += "--- " + old + "\n+++ " + next + "\n"
	}
	return text
}

// gitMode is all that git keeps of a mode.
func gitMode(s State) string {
	switch {
	case s.Link:
		return "120000"
	case s.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}
