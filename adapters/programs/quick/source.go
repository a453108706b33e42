package quick

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// maxWholeFileBytes is the largest file that is quoted when no lines are named. Claude can read a larger one itself.
const maxWholeFileBytes = 64 << 10

var lineRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+):(\d+)(?:-(\d+))?$`) })

// quoteSource returns what a prompt says of PATH[:FROM[-TO]]: which file that is, and its lines as they are.
// The path is made absolute, since the session may run in another folder.
func quoteSource(given string) (string, error) {
	path, from, to := given, 0, 0
	if _, err := os.Stat(given); err != nil {
		if parts := lineRange().FindStringSubmatch(given); parts != nil {
			path = parts[1]
			from, _ = strconv.Atoi(parts[2]) // one that is too large becomes the largest, which no file has
			to, _ = strconv.Atoi(cmp.Or(parts[3], parts[2]))
			if from < 1 || to < from {
				return "", fmt.Errorf("--file %s: lines count from 1, and the first comes before the last", given)
			}
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("--file takes PATH, PATH:LINE or PATH:FROM-TO: %w", err)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("--file %s is no plain file", given)
	case from == 0 && info.Size() > maxWholeFileBytes:
		return "This is about the file " + path + ".", nil
	case info.Size() > maxStdinBytes:
		return "", fmt.Errorf("--file %s is too large to take lines from", given)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := domain.DecodeText(data, "")
	lines := slices.Collect(strings.Lines(string(text)))
	isText := err == nil && !bytes.ContainsRune(text, 0)
	switch {
	case from == 0 && (!isText || len(lines) == 0):
		return "This is about the file " + path + ".", nil
	case !isText:
		return "", fmt.Errorf("--file %s is not UTF-8 text, so its lines cannot be quoted", given)
	case from == 0:
		from, to = 1, len(lines)
	case to > len(lines):
		return "", fmt.Errorf("--file %s: the file has %d lines; if you have added some, save it first", given, len(lines))
	}
	return domain.AsData(fmt.Sprintf("This is about %s:%d-%d.", path, from, to), "These are those lines.", strings.Join(lines[from-1:to], "")), nil
}

// readSchema returns the text of a file that holds a JSON Schema, or nil if path is empty.
func readSchema(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = domain.DecodeText(data, "")
	}
	if err == nil {
		err = domain.DecodeJSON(data, new(any))
	}
	if err != nil {
		return nil, fmt.Errorf("--schema %s: %w", path, err)
	}
	return data, nil
}
