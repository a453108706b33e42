package worktree

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

// gitTimeout ends a git that hangs. A hook has stopped waiting for it long before.
const gitTimeout = time.Minute

// topOf returns the top of the git worktree that holds dir, or "".
func topOf(dir string) string {
	for lstat(filepath.Join(dir, ".git")).kind == missing {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func prefixOf(top, dir string) string {
	if inner, inside := realpath.Within(top, dir); inside && inner != "." {
		return inner + "/"
	}
	return ""
}

// gitCommand only reads. A repository's own settings could otherwise have it run a program, or fetch.
func gitCommand(ctx context.Context, top string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=false"}, args...)...)
	command.Dir, command.WaitDelay = top, time.Second
	command.Env = append(slices.DeleteFunc(os.Environ(), namesAnotherRepository), "GIT_NO_LAZY_FETCH=1")
	return command
}

// namesAnotherRepository finds the variables that a git hook has, if the session was started from one.
func namesAnotherRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
}

// listFiles runs git ls-files.
func listFiles(ctx context.Context, top string, args ...string) ([]string, error) {
	output, err := gitCommand(ctx, top, append([]string{"ls-files", "-z"}, args...)...).Output()
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 }), err
}

// index is git's list of tracked files.
type index struct {
	top, path string
	stat      stat
	// blobs has each file's object id.
	blobs map[string]string
}

// refresh lists the files again, unless git's index file is as it was.
func (i *index) refresh(ctx context.Context, top string) error {
	if i.top != top {
		path, err := gitCommand(ctx, top, "rev-parse", "--path-format=absolute", "--git-path", "index").Output()
		if err != nil {
			return err
		}
		*i = index{top: top, path: strings.TrimSuffix(string(path), "\n")}
	}
	found, now := lstat(i.path), time.Now()
	if found == i.stat && found.kind == plain {
		return nil
	}
	lines, err := listFiles(ctx, top, "--stage")
	if err != nil {
		return err
	}
	i.stat, i.blobs = stat{}, make(map[string]string, len(lines))
	if found.isSettled(now) {
		i.stat = found
	}
	const modeLength, stageLength = len("100644 "), len(" 0")
	for _, line := range lines {
		if about, path, _ := strings.Cut(line, "\t"); len(about) > modeLength+stageLength {
			i.blobs[path] = about[modeLength : len(about)-stageLength]
		}
	}
	return nil
}

// isBlob reports whether content is that of the object with this id.
func isBlob(id string, content []byte) bool {
	digest := sha1.New()
	if len(id) == 2*sha256.Size {
		digest = sha256.New()
	}
	fmt.Fprintf(digest, "blob %d\x00", len(content))
	digest.Write(content)
	return hex.EncodeToString(digest.Sum(nil)) == id
}

// headOf returns a text that changes with HEAD, the branch and the stash. A repository may have none of them.
func headOf(ctx context.Context, top string) string {
	commits := gitCommand(ctx, top, "cat-file", "--batch-check")
	commits.Stdin = strings.NewReader("HEAD\nrefs/stash\n")
	ids, _ := commits.Output()
	branch, _ := gitCommand(ctx, top, "symbolic-ref", "--quiet", "HEAD").Output()
	return string(ids) + string(branch)
}

// readBlobs returns the objects that git gives in time, by id.
func readBlobs(ctx context.Context, top string, ids []string) map[string][]byte {
	blobs := map[string][]byte{}
	if len(ids) == 0 {
		return blobs
	}
	command := gitCommand(ctx, top, "cat-file", "--batch")
	command.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	output, _ := command.Output()
	for len(output) > 0 {
		var line []byte
		line, output, _ = bytes.Cut(output, []byte{'\n'})
		var id string
		var size int
		if _, err := fmt.Sscanf(string(line), "%s blob %d", &id, &size); err == nil && size < len(output) {
			blobs[id], output = bytes.Clone(output[:size]), output[size+1:]
		}
	}
	return blobs
}
