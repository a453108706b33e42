package destination

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// The Vite plugin chooses in JavaScript, and is held to the same cases.
func TestTheSessionsThatAFolderAndATagMayMean(t *testing.T) {
	var data struct {
		Folders, Files []string
		Links          map[string]string
		Cases          []struct {
			Name, Dir, Tag string
			Servers        []domain.ServerInfo
			Want           []string
		}
	}
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile("../../../testdata/choosing.json")), &data))
	root := t.TempDir()
	for _, folder := range data.Folders {
		check.OK(t, os.MkdirAll(filepath.Join(root, folder), 0o700))
	}
	for _, file := range data.Files {
		check.OK(t, os.WriteFile(filepath.Join(root, file), nil, 0o600))
	}
	for name, target := range data.Links {
		if err := os.Symlink(filepath.Join(root, target), filepath.Join(root, name)); err != nil {
			t.Skipf("this test needs symbolic links: %v", err)
		}
	}
	for _, c := range data.Cases {
		t.Run(c.Name, func(t *testing.T) {
			for i := range c.Servers {
				c.Servers[i].CWD = filepath.Join(root, c.Servers[i].CWD)
			}
			to := Destination{Dir: filepath.Join(root, c.Dir), Tag: c.Tag, OnlyCovering: true}
			servers, err := to.candidates(t.Context(), c.Servers)
			tags := []string{}
			for _, server := range servers {
				tags = append(tags, server.Tag)
			}
			check.Same(t, tags, c.Want)
			check.Same(t, err != nil, len(c.Want) == 0)
		})
	}
}
