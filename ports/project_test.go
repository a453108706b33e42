package ports_test

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/worktree"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func realProject(t *testing.T) ports.Project {
	dir := t.TempDir()
	check.OK(t, exec.Command(check.Needs(t, "git"), "init", "-q", dir).Run())
	project := worktree.Open(dir, false)
	t.Cleanup(func() { project.Close(context.Background()) })
	return project
}

func fakeProject(*testing.T) ports.Project { return &fake.Project{} }

func TestProject(t *testing.T) {
	bothSides(t, realProject, fakeProject, func(t *testing.T, project ports.Project) {
		const mode = 0o666 // as Windows reports it too
		one, two, none := changes.File([]byte("one"), mode), changes.File([]byte("two"), mode), changes.State{}
		for _, path := range []string{"a", "d/b", ".env"} {
			check.Must(project.Write(path, one, ""))
		}
		project.Prepare()
		check.Same(t, project.Peek("a"), changes.Change{Path: "a", Before: one})
		file, all := project.WatchFile("a"), project.WatchAll()
		all.Follow()
		for path, state := range map[string]changes.State{"a": two, "d/b": none, "d/c": one, ".env": two} {
			check.Must(project.Write(path, state, ""))
		}
		edit := changes.Change{Path: "a", Before: one, After: two}
		check.Same(t, file.End(time.Time{}), changes.Step{Changes: []changes.Change{edit}})
		secret := changes.Change{Path: ".env", Hidden: true, Before: one, After: two}
		secret.Before.Content, secret.After.Content = nil, nil
		check.Same(t, all.End(time.Time{}), changes.Step{Changes: []changes.Change{secret, edit, {Path: "d/b", Before: one}, {Path: "d/c", After: one}}})

		for path, want := range map[string][]any{"a": {two, ""}, "missing": {none, ""}, "a/inner": {none, "a"}, "d": {none, "d"}} {
			state, obstacle, err := project.Read(path)
			check.OK(t, err)
			check.Same(t, []any{state, obstacle}, want)
		}
		_, err := project.Write("a/inner", one, "")
		check.Same(t, err != nil, true)

		late := project.WatchAll()
		check.Must(project.Write("a", one, ""))
		check.Same(t, late.End(time.Now().Add(time.Hour)), changes.Step{})
	})
}

func TestCopies(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		copies := store.Copies()
		for _, name := range []string{"one", "two"} {
			check.OK(t, copies.Save("a", name, []byte(name), name == "one"))
		}
		check.OK(t, store.Private().Copies().Save("b", "one", nil, false))
		check.Same(t, copies.Usage(), []changes.Usage{{PromptID: "a", Bytes: 6}})
		copies.Remove("a", "two")
		check.Same(t, string(check.Must(copies.Read("a", "two"))), "two")
		for _, id := range []string{"a", "b"} {
			_, err := copies.Read(id, "one")
			check.Same(t, errors.Is(err, fs.ErrNotExist), true)
		}
		check.Must(store.Private().Clear())
		check.Same(t, len(copies.Usage())+len(store.Private().Copies().Usage()), 0)
	})
}
