// Package worktree reads the project's files around each of Claude's steps, and writes them back for an undo.
//
// A step that edits one file costs two reads of it. Around a command, all files that git does not ignore are compared
// with a cache of their sizes and times. A file's earlier content then comes from git, if it was just as in the index,
// and otherwise from a copy that was made in advance. Git is only ever asked, so its index, objects and refs stay as they are.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/waitgroup"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Project is a [ports.Project] on disk. It does nothing until it is first used.
type Project struct {
	dir  string // with no links in it
	life context.Context
	end  context.CancelFunc
	// background has the looks that nobody waits for any longer, and the watches that follow a dialog.
	background sync.WaitGroup
	prepare    sync.Once

	// looking lets one look run at a time, and guards latest and index.
	looking chan struct{}
	latest  *snapshot
	index   index
	scratch *scratch
	watches atomic.Int32
}

var _ ports.Project = (*Project)(nil)

// Open returns the project in dir, an absolute path. With inMemory, no copy of a file is written to disk.
func Open(dir string, inMemory bool) *Project {
	p := &Project{dir: realpath.Resolve(dir), looking: make(chan struct{}, 1), latest: &snapshot{}, scratch: &scratch{inMemory: inMemory}}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Close ends what runs in the background, and waits for that until ctx ends.
func (p *Project) Close(ctx context.Context) {
	p.end()
	waitgroup.Wait(ctx, &p.background)
	p.scratch.reset()
}

// place returns how a file is listed. Its path is absolute, and has no links but perhaps at its end.
func (p *Project) place(path string) changes.Change {
	inner, inside := realpath.Within(p.dir, path)
	if !inside {
		return changes.Change{Path: path, Hidden: true}
	}
	isGits := slices.Contains(strings.Split(strings.ToLower(inner), "/"), ".git")
	return changes.Change{Path: inner, Hidden: isGits || mask.IsCredentialFile(filepath.ToSlash(path))}
}

// Read implements [ports.Project].
func (p *Project) Read(path string) (state changes.State, obstacle string, err error) {
	if obstacle = obstacleTo(p.dir, path); obstacle != "" {
		return state, obstacle, nil
	}
	full := filepath.Join(p.dir, path)
	found := lstat(full)
	if found.kind == other {
		return state, path, nil
	}
	state, err = readState(full, found)
	return state, "", err
}

// obstacleTo returns the first of a path's folders that is there, and is a link or a file.
func obstacleTo(top, path string) string {
	for end, c := range path {
		if c != '/' {
			continue
		}
		if kind := lstat(filepath.Join(top, path[:end])).kind; kind == plain || kind == link {
			return path[:end]
		}
	}
	return ""
}

// readState also gives a state, with no content, for a file that is too large or cannot be read.
func readState(path string, found stat) (changes.State, error) {
	unread := changes.State{Digest: fmt.Sprintf("%d bytes at %d", found.size, found.modified), Mode: found.mode}
	switch {
	case found.kind == link:
		target, err := os.Readlink(path)
		state := changes.File([]byte(target), 0)
		state.Link = true
		return state, err
	case found.kind != plain:
		return changes.State{}, nil
	case found.size > changes.MaxFileBytes:
		return unread, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return unread, err
	}
	return changes.File(content, found.mode), nil
}

// stagedName is always the same, so that an undo which was cut off leaves nothing once it is finished.
const stagedName = ".aiui-undo.tmp"

// Write implements [ports.Project].
func (p *Project) Write(file string, state changes.State, newFolder string) (madeFolder string, err error) {
	if obstacle := obstacleTo(p.dir, file); obstacle != "" {
		if !state.Exists() {
			return "", nil
		}
		return "", fmt.Errorf("%s is no folder", obstacle)
	}
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if !state.Exists() {
		return "", remove(root, file, newFolder)
	}
	madeFolder = p.missingFolder(file)
	staged := path.Join(path.Dir(file), stagedName)
	_ = root.Remove(staged)
	err = root.MkdirAll(path.Dir(file), 0o777)
	if err == nil {
		err = stage(root, staged, state)
	}
	if err == nil {
		removeEmptyTree(root, file)
		err = root.Rename(staged, file)
	}
	if err != nil {
		_ = root.Remove(staged)
	}
	return madeFolder, err
}

// missingFolder returns the highest of a file's folders that does not exist, or "".
func (p *Project) missingFolder(file string) (highest string) {
	for folder := path.Dir(file); folder != "." && lstat(filepath.Join(p.dir, folder)).kind == missing; folder = path.Dir(folder) {
		highest = folder
	}
	return highest
}

func stage(root *os.Root, name string, state changes.State) error {
	if state.Link {
		return root.Symlink(string(state.Content), name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(state.Content)
	return errors.Join(err, file.Chmod(fs.FileMode(state.Mode)), file.Sync(), file.Close())
}

func remove(root *os.Root, file, newFolder string) error {
	if info, err := root.Lstat(file); err == nil && !info.IsDir() {
		if err := root.Remove(file); err != nil {
			return err
		}
	}
	for folder := path.Dir(file); newFolder != "" && strings.HasPrefix(folder+"/", newFolder+"/"); folder = path.Dir(folder) {
		_ = root.Remove(folder) // one that holds anything else stays
	}
	return nil
}

// removeEmptyTree makes room for a file where a folder is that holds only folders.
func removeEmptyTree(root *os.Root, folder string) {
	if info, err := root.Lstat(folder); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(root.FS(), folder)
	for _, entry := range entries {
		removeEmptyTree(root, path.Join(folder, entry.Name()))
	}
	_ = root.Remove(folder)
}
