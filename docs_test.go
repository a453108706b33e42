package channel_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInName = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
)

func prose(page string) string {
	return codeBlock.ReplaceAllString(strings.ReplaceAll(string(check.Must(os.ReadFile(page))), "\r\n", "\n"), "")
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(page), -1) {
		names = append(names, strings.ReplaceAll(notInName.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// Links to other sites are not followed, since the tests need no network.
func TestEveryLinkResolvesAndEveryPageIsLinked(t *testing.T) {
	pages := []string{"README.md", "architecture.md"}
	check.OK(t, filepath.WalkDir("docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	linked := map[string]bool{"README.md": true}
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(page), ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			if strings.Contains(file, "://") {
				continue
			}
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s links to %s, which is not there", page, match[1])
			}
		}
	}
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("nothing links to %s", page)
		}
	}
}
