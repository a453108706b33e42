// Package envfiles reads a project's .env files, so that their secrets can be masked wherever they turn up.
package envfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

const (
	largestFile = 1 << 20
	// A monorepo keeps its apps' files two folders down, as in apps/web/.env.
	deepestSubfolder = 2
	mostSubfolders   = 200
	// A folder that changed within coarsestClock may change again and keep its time.
	coarsestClock = 2 * time.Second
)

// Reader reads the .env files anew at each call, but lists a folder again only if it has changed.
// The zero value is ready to use. It is not safe for concurrent use.
type Reader struct{ listings map[string]listing }

// listing has the paths in a folder that matter.
type listing struct {
	folder               fs.FileInfo
	envFiles, subfolders []string
}

// Masker returns a masker that knows the secrets of this process's environment, and of the .env files in and
// around a folder: up to its repository's root, and in its nearest subfolders.
func (r *Reader) Masker(dir string) *mask.Masker {
	search := search{variables: os.Environ(), earlier: r.listings, listings: map[string]listing{}}
	search.read(dir, deepestSubfolder)
	for _, parent := range parentsInRepository(dir) {
		search.read(parent, 0)
	}
	r.listings = search.listings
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
	variables         []string
	earlier, listings map[string]listing
	subfolders        int
}

func (s *search) read(dir string, depth int) {
	found := s.list(dir)
	for _, path := range found.envFiles {
		s.variables = append(s.variables, variablesIn(path)...)
	}
	for _, path := range found.subfolders {
		if depth > 0 && s.subfolders < mostSubfolders {
			s.subfolders++
			s.read(path, depth-1)
		}
	}
}

// list skips what it cannot read, which a program of this account cannot print either.
func (s *search) list(dir string) listing {
	began := time.Now()
	folder, err := os.Stat(dir)
	if err != nil {
		return listing{}
	}
	found, isKnown := s.earlier[dir]
	if !isKnown || !os.SameFile(found.folder, folder) || !found.folder.ModTime().Equal(folder.ModTime()) {
		found = listing{folder: folder}
		var entries []fs.DirEntry
		entries, err = os.ReadDir(dir)
		for _, entry := range entries {
			if isSource(entry) {
				found.subfolders = append(found.subfolders, filepath.Join(dir, entry.Name()))
			} else if !entry.IsDir() && mask.IsEnvFile(entry.Name()) {
				found.envFiles = append(found.envFiles, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if err == nil && began.Sub(folder.ModTime()) > coarsestClock {
		s.listings[dir] = found
	}
	return found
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
