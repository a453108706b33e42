//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// recipe returns a block of docs/editors-and-programs.md, and the user with the program on the PATH.
func (u user) recipe(language string) (user, string) {
	page := string(check.Must(os.ReadFile("../../docs/editors-and-programs.md")))
	return u.with("PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")), regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
}

// other runs another program in the background, and gives all that it printed.
func (u user) other(program string, args ...string) <-chan result {
	command := exec.CommandContext(u.t.Context(), program, args...)
	command.Dir, command.Env = u.dir, u.command().Env
	done := make(chan result, 1)
	go func() {
		said, _ := command.CombinedOutput()
		done <- result{code: command.ProcessState.ExitCode(), stderr: string(said)}
	}()
	return done
}

func (c *channel) reply(id, text string) string {
	return c.tool("reply", fmt.Sprintf(`{"prompt_id":%q,"text":%q}`, id, text))
}

func TestTheVimRecipeReplacesTheLinesWithTheAnswerAndNothingElse(t *testing.T) {
	vim := check.Needs(t, "vim")
	u, vimrc := newUser(t).recipe("vim")
	const source = "one\npassword = 'tea4two-x9'\nthree\nfour\n"
	u.write("vimrc", vimrc)
	u.write("it's here.py", source)
	rewrite := func() <-chan result {
		return u.other(vim, "-N", "-Es", "-u", "vimrc", "-c", "2,3Rewrite don't shout", "-c", "wq", "it's here.py")
	}
	<-rewrite()
	check.Same(t, u.read("it's here.py"), source) // there was no session

	c := u.start()
	done := rewrite()
	prompt := c.prompt()
	check.Mentions(t, prompt.Content, "don't shout", u.path("it's here.py")+":2-3", "password = 'tea4two-x9'\nthree\n")
	check.Mentions(t, c.reply(prompt.ID, `"password = '•••'"`), "does not fit")
	c.reply(prompt.ID, `"TWO\n\n\tTHREE\n"`)
	<-done
	check.Same(t, u.read("it's here.py"), "one\nTWO\n\n\tTHREE\nfour\n")
}

func TestTheCommandOfTheVSCodeTask(t *testing.T) {
	u, tasks := newUser(t).recipe("json")
	var file struct{ Tasks []struct{ Args []string } }
	check.OK(t, json.Unmarshal([]byte(strings.NewReplacer("${file}", u.path("a.go"), "${lineNumber}", "2", "${input:question}", "-Why?").Replace(tasks)), &file))
	u.write("a.go", "one\r\ntwo\r\nthree")
	c := u.start()
	done := u.background(file.Tasks[0].Args...)
	check.Mentions(t, c.answerNext("Because.").Content, "-Why?", "a.go:2-2", ">\ntwo\r\n<")
	check.Same(t, (<-done).stdout, "Because.\n")
}

func TestThePythonRecipe(t *testing.T) {
	python := check.Needs(t, "python3")
	u, script := newUser(t).recipe("python")
	check.Mentions(t, <-u.other(python, "-c", script), "exit 1", "No session")
	c := u.start()
	done := u.with("http_proxy=http://127.0.0.1:1").other(python, "-c", script)
	c.answerNext(`["a.go", "b.go"]`)
	check.Same(t, <-done, result{stderr: "a.go\nb.go\n"})
}

func TestQuickQuotesTheLinesThatAFileHasAndQuietSaysOnlyWhatMatters(t *testing.T) {
	u := newUser(t)
	u.write("a:1", "whole\n")
	u.write("b", "\ufeffone\ntwo")
	u.write("schema.json", "\ufeff{\"type\":\"integer\"}")
	c := u.start()
	for given, want := range map[string]string{"b:2-3": "has 2 lines", "b:0": "count from 1", "b:2-1": "count from 1", "b:1,2": "PATH:FROM-TO", ".": "no plain file"} {
		check.Mentions(t, u.run("quick", "--file", given, "-m", "x"), "exit 1", want)
	}
	check.Mentions(t, u.run("quick", "--schema", "b", "-m", "x"), "exit 1", "--schema b")
	done := u.background("quick", "--wait", "--quiet", "--schema", "schema.json", "--file", "a:1", "--file", "b:1-2", "-m", "Count.")
	check.Mentions(t, c.answerNext("```\n3\n```").Content, u.path("a:1")+":1-1", ">\nwhole\n<", "b:1-2", ">\none\ntwo\n<")
	check.Same(t, <-done, result{stdout: "3\n"})
	got := u.pipe("token=q8Zr2LmV0s", "quick", "--quiet")
	check.Same(t, []any{strings.Count(got.stderr, "\n"), strings.Contains(got.stderr, "mask")}, []any{1, true})
}
