package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const copiesFolder = "undo"

// copies keeps each prompt's copies in a folder of its own.
type copies struct{ *Store }

// Copies implements [ports.History].
func (s *Store) Copies() ports.Copies { return copies{s} }

// folder returns a prompt's folder: the one that it has, in any part that this store reads, or else a new one.
func (c copies) folder(promptID string) (folder string) {
	for _, dir := range c.folders {
		folder = filepath.Join(dir, copiesFolder, strings.Map(plainRune, promptID))
		if _, err := os.Stat(folder); err == nil {
			break
		}
	}
	return folder
}

func (c copies) Save(promptID, name string, content []byte, durable bool) error {
	replace := atomicfile.ReplaceUnsynced
	if durable {
		replace = atomicfile.Replace
	}
	return replace(filepath.Join(c.folder(promptID), name), content, 0o600)
}

func (c copies) Read(promptID, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(c.folder(promptID), name))
}

func (c copies) Remove(promptID string, keep ...string) {
	folder := c.folder(promptID)
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if !slices.Contains(keep, file.Name()) {
			_ = os.Remove(filepath.Join(folder, file.Name())) // it goes with the prompt's folder, at the latest
		}
	}
	_ = os.Remove(folder) // only if it is empty
}

func (c copies) Usage() (usage []changes.Usage) {
	saved := map[string]time.Time{}
	for _, dir := range c.folders {
		prompts, _ := os.ReadDir(filepath.Join(dir, copiesFolder))
		for _, prompt := range prompts {
			each := changes.Usage{PromptID: prompt.Name()}
			files, _ := os.ReadDir(filepath.Join(dir, copiesFolder, prompt.Name()))
			for _, file := range files {
				if info, err := file.Info(); err == nil {
					each.Bytes += info.Size()
					saved[each.PromptID] = slices.MaxFunc([]time.Time{saved[each.PromptID], info.ModTime()}, time.Time.Compare)
				}
			}
			usage = append(usage, each)
		}
	}
	slices.SortFunc(usage, func(a, b changes.Usage) int { return saved[b.PromptID].Compare(saved[a.PromptID]) })
	return usage
}

// removeOldCopies removes a project's copies that are as old as its oldest prompts.
func removeOldCopies(dir string, now time.Time) {
	prompts, _ := os.ReadDir(filepath.Join(dir, copiesFolder))
	for _, prompt := range prompts {
		if info, err := prompt.Info(); err == nil && info.ModTime().Before(now.AddDate(0, 0, -keptDays)) {
			_ = os.RemoveAll(filepath.Join(dir, copiesFolder, prompt.Name()))
		}
	}
}
