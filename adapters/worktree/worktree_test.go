//go:build unix

package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

func sh(t *testing.T, dir, script string) {
	t.Helper()
	check.Needs(t, "git")
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func open(t *testing.T, dir string, inMemory bool) *Project {
	check.Needs(t, "git")
	p := Open(dir, inMemory)
	t.Cleanup(func() { p.Close(context.Background()) })
	return p
}

func TestAFileIsHiddenByItsNameOrByWhereItLeads(t *testing.T) {
	home := realpath.Resolve(t.TempDir())
	sh(t, home, "mkdir -p real/src outside; touch real/.env real/src/a.go; ln -s real project; cd real; ln -s ../outside out; ln -s ../outside/new dangling; ln -s .env config; ln -s src/a.go alias")
	p := open(t, filepath.Join(home, "project"), false)
	for path, want := range map[string][]any{
		"project/src/a.go":        {"src/a.go", false},
		"real/src/a.go":           {"src/a.go", false},
		"project/alias":           {"src/a.go", false},
		"project/gone/deleted.go": {"gone/deleted.go", false},
		"project/tls/Server.PEM":  {"tls/Server.PEM", true},
		"project/.git/config":     {".git/config", true},
		"project/config":          {".env", true},
		"project/dangling":        {home + "/outside/new", true},
		"project/out/new.txt":     {home + "/outside/new.txt", true},
	} {
		found := p.Peek(filepath.Join(home, path))
		check.Same(t, []any{found.Path, found.Hidden}, want)
	}
}

func TestOnlyWhatGitLacksIsCopiedInAdvance(t *testing.T) {
	for _, inMemory := range []bool{false, true} {
		dir := t.TempDir()
		sh(t, dir, `git init -q; git config core.autocrlf true; echo clean > clean; printf 'dos\r\n' > dos; echo old > dirty; git add -A; echo dirty > dirty; echo walnut > .env`)
		p := open(t, dir, inMemory)
		watch := p.WatchAll()
		check.Same(t, []any{p.scratch.size, p.scratch.file == nil}, []any{int64(len("dirty\n")), inMemory})
		sh(t, dir, "rm clean dos dirty")
		var contents []string
		for _, change := range watch.End(time.Time{}).Changes {
			contents = append(contents, string(change.Before.Content))
		}
		check.Same(t, contents, []string{"clean\n", "dirty\n", "dos\r\n"})
	}
}

// afterATick returns a time that is later than the time of any file so far, and earlier than that of any from now on.
func afterATick(t *testing.T) time.Time {
	path := filepath.Join(t.TempDir(), "clock")
	for now := time.Now(); ; {
		check.OK(t, os.WriteFile(path, []byte("tick"), 0o600))
		if lstat(path).changed > now.UnixNano() {
			return now
		}
	}
}

func TestWhatTheUserSavesAtADialogIsNotTheSteps(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "git init -q; mkdir kept moved; echo 1 | tee both mine kept/deleted moved/a")
	p := open(t, dir, false)
	afterATick(t)
	all, file := p.WatchAll().(*treeWatch), p.watchFile("both")
	sh(t, dir, "echo mine | tee -a both mine new")
	// These are the looks that Follow takes.
	all.noteVersions(check.Must(p.lookInTime(t.Context(), later, all.before)))
	file.versions = append(file.versions, file.read())
	sh(t, dir, "rm kept/deleted")
	began := afterATick(t)
	sh(t, dir, "echo theirs | tee -a both new; touch -d 2001-01-01 both; mv moved here")

	describe := func(step changes.Step) (found []string) {
		for _, change := range step.Changes {
			found = append(found, fmt.Sprintf("%s %q %q", change.Path, change.Before.Content, change.After.Content))
		}
		return found
	}
	both := `both "1\nmine\n" "1\nmine\ntheirs\n"`
	check.Same(t, describe(file.End(began)), []string{both})
	check.Same(t, describe(all.End(began)), []string{both, `here/a "" "1\n"`, `moved/a "1\n" ""`, `new "mine\n" "mine\ntheirs\n"`})
}

func TestALookThatStallsIsGivenUp(t *testing.T) {
	p := open(t, t.TempDir(), false)
	synctest.Test(t, func(t *testing.T) {
		p.looking = make(chan struct{}) // as if another look never ended
		p.life = t.Context()
		check.Same(t, p.WatchAll().End(time.Time{}), changes.Step{Incomplete: changes.TooSlow})
	})
}
