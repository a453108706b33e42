//go:build unix

package app_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

// checkout is a server in a real git worktree.
type checkout struct {
	*rig
	*host
	dir string
}

// newCheckout runs a script, commits what that made, and starts a server in a subfolder, or at the top if that is ".".
func newCheckout(t testing.TB, subfolder, script string) *checkout {
	check.Needs(t, "git")
	c := &checkout{dir: t.TempDir()}
	c.sh(t, "git init -q && "+script+"\ngit add -A && git -c gc.auto=0 commit -q --allow-empty -m first")
	c.dir = filepath.Join(c.dir, subfolder)
	c.rig, c.host = startHosted(t, app.Config{Dir: c.dir, History: history.Open(t.TempDir(), c.dir), Logger: zap.NewNop()})
	return c
}

func (c *checkout) sh(t check.T, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = c.dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "EMAIL=a@example.com", "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a"}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

// turn has a new prompt take a whole turn.
func (c *checkout) turn(steps func()) (id string) {
	c.post("/prompt", `{"text":"x"}`)
	id = c.submit()
	steps()
	c.beginHook("Stop").text()
	return id
}

func (c *checkout) command(script string, end ...string) {
	c.use("Bash", nil, func() { c.sh(c.rig.t, script) }, end...)
}

func (c *checkout) work(id string) *domain.Work {
	return check.Must(client.New(c.URL()).Receipt(context.Background(), id)).Work
}

func (c *checkout) paths(id string) (paths []string) {
	for _, file := range c.work(id).Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// tree describes every file and folder.
func (c *checkout) tree() map[string]string {
	tree := map[string]string{}
	check.OK(c.rig.t, fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" {
			return fs.SkipDir
		}
		full := filepath.Join(c.dir, path)
		if tree[path], _ = os.Readlink(full); entry.Type().IsRegular() {
			tree[path] = fmt.Sprintf("%v %q", check.Must(entry.Info()).Mode(), check.Must(os.ReadFile(full)))
		}
		return err
	}))
	return tree
}

func (c *checkout) undo(id string) answer { return c.post("/prompts/"+id+"/undo", "") }

var undoSeed = flag.Uint64("undo.seed", 1, "the seed of the random edits and commands")

func TestUndoGivesTheEarlierTreeOrChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(*undoSeed, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	file := func() string { return pick("a", "b", "d/a", "d/e/b", "n/m/a", "with space") }
	write := func(path string) string {
		content := pick(``, `one\n`, `one\r\ntwo`, `\tone\ntwo\n`, `one\n`+fmt.Sprint(random.Int())+`\n`)
		return fmt.Sprintf(`mkdir -p "$(dirname '%s')" && test ! -L '%[1]s' && printf '%s' > '%[1]s'`, path, content)
	}
	script := func() string {
		return "(" + pick(write(file()), write(file()), "rm '"+file()+"'", "mv '"+file()+"' '"+file()+"'", "chmod "+pick("755", "644")+" '"+file()+"'",
			"ln -s nowhere '"+file()+"'", "rm -r d", "mv d n", "rm -r d && echo file > d", "git add -A") + ") 2>/dev/null || true"
	}
	undone := 0
	for range 40 {
		c := newCheckout(t, ".", `mkdir -p d/e; echo one > a; echo two > d/a; printf 'x\r\n' > d/e/b; echo '* text=auto' > .gitattributes`)
		var story []string
		act := func(who, script string) {
			story = append(story, who+": "+script)
			c.sh(t, script)
		}
		act("user", script())
		c.sh(t, "find . -path ./.git -prune -o -type d -empty -print | xargs -r rmdir -p 2>/dev/null || true") // git knows no empty folder, so nor does a diff
		before, userActed := c.tree(), random.IntN(4) == 0
		id := c.turn(func() {
			for range 1 + random.IntN(4) {
				if path := file(); random.IntN(2) == 0 {
					c.use("Write", map[string]string{"file_path": path}, func() { act("edit", "("+write(path)+") 2>/dev/null || true") })
				} else {
					c.use("Bash", nil, func() { act("command", script()) })
				}
				if userActed && random.IntN(2) == 0 {
					act("user", script())
				}
			}
		})
		after, diff := c.tree(), c.get("/prompts/"+id+"/diff").body
		expect := func(got, want map[string]string) {
			t.Helper()
			if difference := cmp.Diff(want, got); difference != "" {
				t.Fatalf("%s\n%s\n%s", strings.Join(story, "\n"), diff, difference)
			}
		}
		result := c.undo(id)
		if result.code != http.StatusOK {
			expect(c.tree(), after)
			check.Same(t, []any{story, userActed || maps.Equal(filesOf(before), filesOf(after))}, []any{story, true})
			continue
		}
		undone++
		if !userActed {
			expect(filesOf(c.tree()), filesOf(before))
		}
		for path, content := range filesOf(after) { // what is not listed stays
			if !slices.Contains(c.paths(id), path) {
				check.Same(t, c.tree()[path], content)
			}
		}
		check.Same(t, c.post("/prompts/"+id+"/redo", "").code, http.StatusOK)
		expect(filesOf(c.tree()), filesOf(after))
		if !userActed {
			c.undo(id)
			patch := filepath.Join(t.TempDir(), "patch")
			check.OK(t, os.WriteFile(patch, []byte(diff), 0o600))
			c.sh(t, "mv .git .gitattributes "+filepath.Dir(patch)+"; git apply "+patch+"; mv "+filepath.Dir(patch)+"/.git* .")
			expect(filesOf(c.tree()), filesOf(after))
		}
		check.OK(t, c.Close())
	}
	check.Same(t, undone > 15, true)
}

func filesOf(tree map[string]string) map[string]string {
	files := maps.Clone(tree)
	maps.DeleteFunc(files, func(_, description string) bool { return description == "" })
	return files
}

func TestUndoRemovesOnlyTheFoldersThatThePromptMade(t *testing.T) {
	c := newCheckout(t, ".", "mkdir empty gone; echo 1 > gone/a")
	before := c.tree()
	id := c.turn(func() {
		c.command("mkdir -p new/inner; echo 1 > new/inner/a; echo 1 > empty/a; rm -r gone")
		c.use("Write", map[string]string{"file_path": "edit/inner/a"}, func() { c.sh(t, "mkdir -p edit/inner; echo 1 > edit/inner/a") })
	})
	after := c.tree()
	for range 2 {
		c.undo(id)
		check.Same(t, c.tree(), before)
		c.post("/prompts/"+id+"/redo", "")
		check.Same(t, c.tree(), after)
	}
}

func TestWhatGitIgnoresAndWhatLiesOutside(t *testing.T) {
	c := newCheckout(t, "web", "mkdir -p web/dist web/logs api; cd web; printf 'dist/\n*.log\n' > .gitignore; echo 1 | tee dist/a dist/b logs/a.log ../api/a kept")
	id := c.turn(func() {
		c.command("sleep 0.03") // a file's time must be told from the command's start
		c.command("echo kept > .gitignore; echo 2 | tee dist/b ../api/a logs/new .npmrc")
	})
	check.Same(t, c.paths(id), []string{filepath.Join(realpath.Resolve(filepath.Dir(c.dir)), "api/a"), ".gitignore", ".npmrc", "dist/b", "logs/new"})
	check.Mentions(t, c.get("/prompts/"+id+"/diff").body, "diff --git a/web/.gitignore b/web/.gitignore")
	check.Mentions(t, c.undo(id), "Conflict", `"partly":true`, ".npmrc, dist/b")
	check.Mentions(t, c.post("/prompts/"+id+"/undo", `{"partly":true}`), `"files":[".gitignore","logs/new"]`)
	check.Same(t, c.sh(t, "cat dist/a dist/b ../api/a .npmrc; ls logs"), "1\n2\n2\n2\na.log\n")
}

func TestUndoRefusesAndNamesTheCause(t *testing.T) {
	for want, steps := range map[string]func(c *checkout){
		"HEAD, the branch or the stash": func(c *checkout) { c.command("echo 2 > a; git commit -qam second") },
		"the stash changed":             func(c *checkout) { c.command("echo 2 > a; git stash -q; echo 3 > a") },
		"changed a between": func(c *checkout) {
			c.command("echo 2 > a")
			c.sh(t, "echo mine >> a")
			c.command("echo 3 >> a")
		},
		"has changed d/b since": func(c *checkout) { // undo must not write through the link
			c.command("echo 2 > a; rm -r d")
			c.sh(t, "ln -s "+t.TempDir()+" d")
		},
		"runs in the background": func(c *checkout) {
			c.command("echo 2 > a")
			c.use("Agent", nil, nil, "tool_response.agentId", "agent")
		},
		"a command ran in the background": func(c *checkout) { c.command("echo 2 > a", "tool_response.backgroundTaskId", "server") },
		"no copy of any":                  func(c *checkout) { c.command("for i in $(seq 501); do echo > f$i; done") },
		"no copy of big":                  func(c *checkout) { c.command("echo 2 > a; head -c 9000000 /dev/zero > big") },
	} {
		t.Run(want, func(t *testing.T) {
			c := newCheckout(t, ".", "mkdir d; echo 1 | tee a d/b")
			id := c.turn(func() { steps(c) })
			before := c.tree()
			check.Mentions(t, c.undo(id), "Conflict", want)
			check.Same(t, maps.Equal(c.tree(), before), true)
		})
	}
}

func TestStepsThatOverlapAreOneChange(t *testing.T) {
	c := newCheckout(t, ".", "echo 1 > a")
	id := c.turn(func() {
		c.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "long")
		c.sh(t, "echo 2 > a")
		c.use("Edit", map[string]string{"file_path": "a"}, func() { c.sh(t, "echo 3 > a") })
		c.hook("PostToolUse", "tool_name", "Bash", "tool_use_id", "long")
	})
	check.Mentions(t, c.get("/prompts/"+id+"/diff").body, "-1\n+3\n")
	c.undo(id)
	check.Same(t, c.sh(t, "cat a"), "1\n")
}

// failingProject stops writing after some files, as a crash would.
type failingProject struct {
	*fake.Project
	writesLeft int
}

func (p *failingProject) Write(path string, state changes.State, newFolder string) (string, error) {
	if p.writesLeft--; p.writesLeft < 0 {
		return "", errors.New("the power is out")
	}
	return p.Project.Write(path, state, newFolder)
}

func TestAnUndoThatWasCutOffIsFinishedByAskingAgainAndTheModelHearsOnce(t *testing.T) {
	project := &fake.Project{}
	config := app.Config{Project: &failingProject{project, 1}, History: &fake.History{}}
	r, h := startHosted(t, config)
	r.post("/prompt", `{"text":"x"}`)
	id := h.submit()
	for _, path := range []string{"a", "b"} {
		put(project, path, "old")
		h.edit(project, path, "new")
	}
	h.hook("Stop")
	check.Mentions(t, r.post("/prompts/"+id+"/undo", ""), "asking again finishes it")
	check.OK(t, r.Close())

	config.Project = project
	r = start(t, config)
	wantOK(t, r.post("/prompts/"+id+"/undo", ""), `{"ok":true,"files":["a","b"]}`)
	check.Same(t, []string{string(project.Peek("a").Before.Content), string(project.Peek("b").Before.Content)}, []string{"old", "old"})
	check.Mentions(t, r.post("/prompts/"+id+"/undo", ""), "Conflict", "undone already")
	check.OK(t, r.Close())

	_, h = startHosted(t, config)
	check.Mentions(t, h.beginHook("UserPromptSubmit", "prompt", "typed").text(), "additionalContext", `[\"a\" \"b\"]`)
	h.hook("UserPromptSubmit", "prompt", "typed")
}

func TestATurnThatOnlyWatchesTheInboxHoldsNoUndoUp(t *testing.T) {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Project: project, Inbox: true})
	id := r.post("/prompt", `{"text":"x"}`).id()
	h.hook("UserPromptSubmit", "prompt", "watch it")
	h.use("mcp__aiui__inbox", nil, func() { h.tool("inbox", nil).text() })
	h.edit(project, "a", "new")
	check.Mentions(t, r.post("/prompts/"+id+"/undo", ""), "in a turn")
	h.hook("PreToolUse", "tool_name", "mcp__aiui__inbox", "tool_use_id", "wait")
	waiting := h.tool("inbox", map[string]int{"waitSeconds": 60})
	for r.post("/prompts/"+id+"/undo", "").code != http.StatusOK { // until the call has begun
		runtime.Gosched()
	}
	r.post("/prompt", `{"text":"y"}`)
	waiting.text()
	check.Mentions(t, h.beginHook("PostToolUse", "tool_name", "mcp__aiui__inbox", "tool_use_id", "wait").text(), "undone your changes")
}

func TestLimitPromptsThatCanBeUndone(t *testing.T) {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Project: project})
	var ids []string
	for i := range 21 {
		r.post("/prompt", `{"text":"x"}`)
		ids = append(ids, h.submit())
		h.edit(project, fmt.Sprint(i), "new")
		h.hook("Stop")
	}
	check.Mentions(t, r.post("/prompts/"+ids[0]+"/undo", ""), "Conflict", "latest 20")
	check.Same(t, r.post("/prompts/"+ids[1]+"/undo", "").code, http.StatusOK)
}

// BenchmarkHooks times a step's two hooks over stdio, and an undo, in a worktree of 50,000 files of 2 kB with the history on disk.
func BenchmarkHooks(b *testing.B) {
	c := newCheckout(b, ".", `for d in $(seq 500); do mkdir -p src/$d; (cd src/$d; seq -f "$d %g of a file that is some source code" 5000 | split -l 50); done`)
	c.sh(b, "sync") // or the disk would still be busy with those files
	path, writes := filepath.Join(c.dir, "src/1/xaa"), 0
	content := check.Must(os.ReadFile(path))
	write := func() {
		writes++
		check.OK(b, os.WriteFile(path, fmt.Appendln(content, writes), 0o600))
	}
	for id := ""; id == "" || c.work(id).Incomplete != ""; { // until the first look is over
		id = c.turn(func() { c.use("Bash", nil, write) })
	}
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			c.sh(b, "git status --short")
		}
	})
	for _, tool := range []string{"Bash", "Edit"} {
		b.Run(tool, func(b *testing.B) {
			c.turn(func() {
				for b.Loop() {
					c.use(tool, map[string]string{"file_path": path}, write)
				}
			})
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
		})
	}
	b.Run("undo and redo", func(b *testing.B) {
		id := c.turn(func() { c.use("Edit", map[string]string{"file_path": path}, write) })
		for b.Loop() {
			check.Same(b, []int{c.undo(id).code, c.post("/prompts/"+id+"/redo", "").code}, []int{200, 200})
		}
	})
}
