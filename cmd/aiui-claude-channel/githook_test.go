//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// withDocumentedHook makes the user's folder a repository, with the hook of docs/tests-logs-webhooks.md.
func (u user) withDocumentedHook() user {
	u = u.with("PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"))
	page := string(check.Must(os.ReadFile("../../docs/tests-logs-webhooks.md")))
	u.install("pre-commit", regexp.MustCompile("(?s)## Let Claude refuse a commit.*?#!/bin/sh\n(.*?)```").FindStringSubmatch(page)[1])
	check.Same(u.t, (<-u.git("init", "--template=")).code, 0)
	check.Same(u.t, (<-u.git("config", "core.hooksPath", filepath.Join(u.home, "bin"))).code, 0)
	return u
}

func (u user) git(args ...string) <-chan result {
	command := exec.CommandContext(u.t.Context(), "git", append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com"}, args...)...)
	command.Dir, command.Env = u.dir, u.command().Env
	done := make(chan result, 1)
	go func() {
		said, _ := command.CombinedOutput()
		done <- result{code: command.ProcessState.ExitCode(), stderr: string(said)}
	}()
	return done
}

func (u user) commit(content string) <-chan result {
	u.write("cart.js", content)
	check.Same(u.t, (<-u.git("add", "cart.js")).code, 0)
	return u.git("commit", "-m", content)
}

func TestTheDocumentedGitHook(t *testing.T) {
	check.Needs(t, "git")
	u := newUser(t).withDocumentedHook()
	other := u.in("other").start()
	unreviewed := u.with(fmt.Sprint("AIUI_URL=127.0.0.1:", other.info.Port)).commit("with no session")
	check.Mentions(t, <-unreviewed, "exit 0", "not reviewed")
	other.send("the first to arrive")

	c := u.start()
	for answer, code := range map[string]int{"REFUSE: it logs a password.": 1, "**REFUSE**\nIt has no test.": 1, "ACCEPT\nREFUSE would be unfair.": 0} {
		change := fmt.Sprint("change ", len(answer))
		done := u.commit(change)
		check.Mentions(t, c.answerNext(answer).Content, "+"+change)
		check.Mentions(t, <-done, fmt.Sprint("exit ", code), answer)
		check.Same(t, strings.Contains((<-u.git("log")).stderr, change), code == 0)
	}

	check.Mentions(t, <-u.with("CLAUDECODE=1").commit("by Claude Code"), "exit 0")
	c.send("the next to arrive")
}
