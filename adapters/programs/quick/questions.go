package quick

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// asker passes Claude's questions on to the user.
type asker struct {
	*Request
	server   *client.Client
	promptID string
	// keyboard is open while the user is being asked. Closing it ends that.
	keyboard *os.File
}

// show takes the questions that are open now, which may be none. It does not wait for the user.
func (a *asker) show(ctx context.Context, questions domain.Questions) {
	a.end()
	if questions == "" {
		return
	}
	keyboard, err := terminal.OpenKeyboard()
	if err != nil {
		for _, each := range questions.List() {
			a.note("%s\nAnswer it in Claude Code's terminal, or with `aiui-claude-channel open`.", describe(each))
		}
		return
	}
	a.keyboard = keyboard
	go a.ask(ctx, bufio.NewReader(keyboard), questions.List())
}

func (a *asker) end() {
	if a.keyboard != nil {
		_ = a.keyboard.Close()
		a.keyboard = nil
	}
}

func (a *asker) ask(ctx context.Context, keyboard *bufio.Reader, questions []domain.Question) {
	answers := map[string]string{}
	for _, each := range questions {
		a.Say("%s", describe(each))
		for answers[each.Question] == "" {
			fmt.Fprint(os.Stderr, map[bool]string{false: "A number", true: "Numbers"}[each.MultiSelect], ", or your own words: ")
			line, err := keyboard.ReadString('\n')
			if err != nil { // it was answered elsewhere, or the user has left it to Claude Code's terminal
				fmt.Fprintln(os.Stderr)
				return
			}
			answers[each.Question] = answerOf(each, strings.TrimSpace(line))
		}
	}
	if err := a.server.Answer(ctx, a.promptID, answers); err != nil && ctx.Err() == nil {
		a.Say("your answer was not taken: %v", err)
	}
}

func describe(question domain.Question) string {
	text := "Claude asks: " + question.Question
	for i, option := range question.Options {
		text += strings.TrimSuffix(fmt.Sprintf("\n  %d) %s: %s", i+1, option.Label, option.Description), ": ")
	}
	return text
}

// answerOf turns the numbers of options into their labels. Anything else is the user's own answer, and so is a label that is a number.
func answerOf(question domain.Question, typed string) string {
	var labels []string
	for _, option := range question.Options {
		if option.Label == typed {
			return typed
		}
	}
	for word := range strings.FieldsFuncSeq(typed, func(c rune) bool { return c == ',' || c == ' ' }) {
		number, err := strconv.Atoi(word)
		if err != nil || number < 1 || number > len(question.Options) || len(labels) > 0 && !question.MultiSelect {
			return typed
		}
		labels = append(labels, question.Options[number-1].Label)
	}
	return strings.Join(labels, ", ")
}
