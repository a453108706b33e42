// Package envfiles reads a project's .env files, so that their secrets can be masked wherever they turn up.
package envfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

const (
	largestFile = 1 << 20
	// A monorepo keeps its apps' files two folders down, as in apps/web/.env.
	deepestSubfolder = 2
	mostSubfolders   = 200
)

// Masker returns a masker that knows the secrets of this process's environment, and of the .env files in and
// around each folder: up to its repository's root, and in its nearest subfolders.
func Masker(dirs ...string) *mask.Masker {
	search := search{variables: os.Environ(), seen: map[string]bool{}}
	for _, dir := range dirs {
		search.read(dir, deepestSubfolder)
		for _, parent := range parentsInRepository(dir) {
			search.read(parent, 0)
		}
	}
	return mask.New(search.variables)
}

// parentsInRepository returns nothing for a folder that is in no repository.
func parentsInRepository(dir string) (parents []string) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return parents
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		parents, dir = append(parents, parent), parent
	}
}

type search struct {
	variables  []string
	seen       map[string]bool
	subfolders int
}

// read skips what it cannot read, which a program of this account cannot print either.
func (s *search) read(dir string, depth int) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() && mask.IsEnvFile(entry.Name()) && !s.seen[path]:
			s.seen[path] = true
			s.variables = append(s.variables, variablesIn(path)...)
		case depth > 0 && s.subfolders < mostSubfolders && isSource(entry):
			s.subfolders++
			s.read(path, depth-1)
		}
	}
}

func isSource(entry fs.DirEntry) bool {
	return entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" && entry.Name() != "vendor"
}

func variablesIn(path string) []string {
	// A password manager may put a pipe in the file's place, and reading that would wait for the user.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil
	}
	data, _ := os.ReadFile(path)
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return mask.Variables(string(text))
}
