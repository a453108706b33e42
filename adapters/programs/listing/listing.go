// Package listing shows servers to a person: one in a sentence, or several in a table of 80 columns.
package listing

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// Describe names a server in full.
func Describe(server domain.ServerInfo) string {
	debug := ""
	if server.Kind == "debug" {
		debug = ", debug: no model"
	}
	return terminal.Line(fmt.Sprintf("%s (port %d, tag %s%s)", server.CWD, server.Port, server.Tag, debug))
}

// Row is a server with what else is known about it.
type Row struct {
	domain.ServerInfo
	Activity domain.Activity
	Delivery domain.Delivery
	// SessionName is Claude Code's name for the session.
	SessionName string
	Branch      string
	// Working is the start of the prompt that Claude works on.
	Working string
}

// NeedsUser reports whether a dialog waits in the session.
func (r Row) NeedsUser() bool { return r.Activity.State == domain.ActivityWaiting }

// Name tells a server from the others by what --tag accepts: the tag that the user gave it, or else the end of its folder's path.
func Name(server domain.ServerInfo, all []domain.ServerInfo) string {
	if shortTag(server.Tag) == server.Tag && server.Tag != "" {
		return server.Tag
	}
	folders := strings.Split(filepath.ToSlash(server.CWD), "/")
	for from := len(folders) - 1; from > 0; from-- {
		end := strings.Join(folders[from:], "/")
		if !slices.ContainsFunc(all, func(other domain.ServerInfo) bool { return other != server && EndsIn(other.CWD, end) }) {
			return end
		}
	}
	return folders[len(folders)-1] + " " + shortTag(server.Tag)
}

// EndsIn reports whether the last names in a folder's path are these.
func EndsIn(folder, names string) bool {
	return strings.HasSuffix("/"+filepath.ToSlash(folder), "/"+strings.TrimSuffix(filepath.ToSlash(names), "/"))
}

// Table is the table that the list command prints. It has no final line break.
func Table(rows []Row) string {
	cells := [][]string{{"TAG", "PORT", "AGE", "ACTIVITY", "PROMPTS BY", "SESSION"}}
	for _, row := range rows {
		session := cmp.Or(row.SessionName, "-")
		if row.Kind == "debug" {
			session = "(debug: no model)"
		}
		cells = append(cells, []string{shortTag(row.Tag), strconv.Itoa(row.Port), age(row.StartedAt), activity(row.Activity), way(row), session})
	}
	lines := layOut(cells, []shortener{keepStart, nil, nil, keepStart, nil, keepStart})
	// The folder is what people know a session by, so it gets a line of its own, where it is seldom cut.
	for i, row := range rows {
		lines[i+1] += "\n" + layOut([][]string{{"", row.CWD, onBranch(row.Branch)}}, []shortener{nil, keepEnd, keepStart})[0]
		if news := newsOf(row); news != "" {
			lines[i+1] += "\n" + layOut([][]string{{"", news}}, []shortener{nil, keepStart})[0]
		}
	}
	return strings.Join(lines, "\n") + causes(rows)
}

func onBranch(branch string) string {
	if branch == "" {
		return ""
	}
	return "on " + branch
}

func newsOf(row Row) string {
	var news []string
	if row.NeedsUser() {
		news = append(news, "NEEDS YOU")
	}
	if row.Delivery.Queued > 0 {
		news = append(news, fmt.Sprintf("%d waiting", row.Delivery.Queued))
	}
	if row.Working != "" {
		news = append(news, "working on: "+row.Working)
	}
	return strings.Join(news, ", ")
}

func way(row Row) string {
	switch way := row.Delivery.Way; {
	case way == "" || row.Kind == "debug":
		return "-"
	case way == domain.WayUnknown && !row.Delivery.Hooks:
		return "channel?"
	case way == domain.WayUnknown:
		return "untried"
	}
	return string(row.Delivery.Way)
}

// causes explains, under the table, each session that takes no prompts.
func causes(rows []Row) (text string) {
	for _, row := range rows {
		if row.Delivery.Way == domain.WayNone {
			text += "\n\n" + terminal.Wrap(terminal.Line(shortTag(row.Tag)+" takes no prompts: "+row.Delivery.Cause), screenWidth)
		}
	}
	return text
}

// Choices numbers servers from 1, for the user to pick one. It has no final line break.
func Choices(servers []domain.ServerInfo) string {
	var cells [][]string
	for i, server := range servers {
		details := fmt.Sprintf("port %d, up %s", server.Port, age(server.StartedAt))
		if server.Kind == "debug" {
			details += ", no model"
		}
		cells = append(cells, []string{fmt.Sprintf("%3d)", i+1), server.CWD, shortTag(server.Tag), details})
	}
	return strings.Join(layOut(cells, []shortener{nil, keepEnd, keepStart, nil}), "\n")
}

func activity(now domain.Activity) string {
	switch {
	case now.State == "" || now.State == domain.ActivityUnknown:
		return "-"
	case now.Tool == "":
		return string(now.State)
	}
	return fmt.Sprintf("%s: %s", now.State, now.Tool)
}

// shortTag cuts a default tag to a prefix, which --tag accepts.
func shortTag(tag string) string {
	const prefixLength = 8
	if uuid.Validate(tag) == nil {
		return tag[:prefixLength]
	}
	return tag
}

func age(startedAt string) string {
	started, err := time.Parse(time.RFC3339, startedAt)
	if err != nil {
		return "-"
	}
	elapsed := time.Since(started)
	switch {
	case elapsed < time.Minute:
		return fmt.Sprintf("%ds", int(elapsed.Seconds()))
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", int(elapsed.Minutes()))
	case elapsed < 48*time.Hour:
		return fmt.Sprintf("%dh", int(elapsed.Hours()))
	default:
		return fmt.Sprintf("%dd", int(elapsed.Hours()/24))
	}
}
