//go:build unix

package main

import (
	"fmt"
	"os"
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
	return u.other("git", append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com"}, args...)...)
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
	for answer, code := range map[string]int{
		`{"verdict":"refuse","reason":"It logs a password."}`:                            1,
		`{"reason":"I cannot say \"verdict\":\"accept\".","verdict":"refuse"}`:           1,
		"{\n  \"verdict\": \"accept\",\n  \"reason\": \"To refuse would be unfair.\"\n}": 0,
	} {
		change := fmt.Sprint("change ", len(answer))
		done := u.commit(change)
		check.Mentions(t, c.answerNext(answer).Content, "+"+change)
		check.Mentions(t, <-done, fmt.Sprint("exit ", code), answer)
		check.Same(t, strings.Contains((<-u.git("log")).stderr, change), code == 0)
	}

	check.Mentions(t, <-u.with("CLAUDECODE=1").commit("by Claude Code"), "exit 0")
	c.send("the next to arrive")
}
