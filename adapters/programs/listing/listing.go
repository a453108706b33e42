// Package listing shows servers to a person: one in a sentence, or several in a table of 80 columns.
package listing

import (
	"cmp"
	"fmt"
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
}

// Table is the table that the list command prints. It has no final line break.
func Table(rows []Row) string {
	cells := [][]string{{"TAG", "FOLDER", "PORT", "AGE", "ACTIVITY", "PROMPTS BY", "SESSION"}}
	for _, row := range rows {
		session := cmp.Or(row.SessionName, "-")
		if row.Kind == "debug" {
			session = "(debug: no model)"
		}
		cells = append(cells, []string{shortTag(row.Tag), row.CWD, strconv.Itoa(row.Port), age(row.StartedAt), activity(row.Activity), way(row), session})
	}
	if widthOfColumns(columnWidths(cells)) <= screenWidth {
		return strings.Join(layOut(cells, make([]shortener, len(cells[0]))), "\n") + causes(rows)
	}

	// The folder is what people know a session by, so it gets a line of its own before it is cut.
	folders := make([][]string, len(cells))
	for i, row := range cells {
		folders[i] = []string{"", row[1]}
		cells[i] = slices.Delete(row, 1, 2)
	}
	folderLines := layOut(folders, []shortener{nil, keepEnd})
	lines := layOut(cells, []shortener{keepStart, nil, nil, keepStart, nil, keepStart})
	for i := 1; i < len(lines); i++ {
		lines[i] += "\n" + folderLines[i]
	}
	return strings.Join(lines, "\n") + causes(rows)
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
