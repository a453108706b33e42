package quick

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// Await waits for the answer to the prompt with result's ID, tells the user of its progress, and updates result.
func (r *Request) Await(ctx context.Context, server *client.Client, result *Result) error {
	stillStands := func() {
		r.note("The prompt still stands. `aiui-claude-channel stop %s` stops it, and `aiui-claude-channel history %[1]s --wait` waits again.", result.ID)
	}
	defer r.BeforeInterrupt(stillStands)()
	began, work := time.Now(), r.newWorkView()
	// The client asks the server to give up a little before the deadline.
	waiting, cancel := context.WithTimeout(ctx, r.Wait+min(r.Wait/3, time.Second))
	defer cancel()
	questions := &asker{Request: r, server: server, promptID: result.ID}
	defer questions.end()
	reply, err := server.WaitWithSteps(waiting, result.ID, func(update domain.Update) {
		switch {
		case update.Provisional:
			result.Provisional = true
			r.note("the wait ran out while background work still runs, so this reply is only a provisional note")
		case update.Kind == domain.UpdateReply:
			r.note("… %s", update.Text)
		case update.Kind == domain.UpdateQuestions:
			questions.show(waiting, update.Questions)
		case update.Step != nil:
			work.showStep(*update.Step)
		case update.Kind == domain.UpdateActivity:
			if update.Activity.State == domain.ActivityWaiting && questions.keyboard == nil {
				r.note("Claude is %v", update.Activity)
			}
		case update.Waiting != "":
			if update.Waiting != result.Waiting {
				r.note("waiting: %s", update.Waiting)
			}
			result.Waiting = update.Waiting
		case update.Status == domain.StatusSeen:
			result.Waiting = ""
			r.note("seen by the model")
		}
		if update.Status != "" {
			result.Status = update.Status
		}
	})
	result.Reply = reply
	ranOut := time.Since(began) > r.Wait*9/10 && (err != nil || result.Provisional)

	asking, cancel := context.WithTimeout(ctx, receiptTimeout)
	defer cancel()
	receipt, _ := server.Receipt(asking, result.ID) // the wait's own outcome is what counts
	result.Work = receipt.Work
	work.showRest(receipt.Work)
	if ranOut && receipt.Unanswered == "" {
		stillStands()
	}
	if r.Quiet && result.Provisional { // nothing else would tell it from the answer
		return errors.New("the wait ran out while background work still runs")
	}
	return err
}

// receiptTimeout is short, since a server that has let a wait run out may be suspended.
const receiptTimeout = time.Second

// ShowWork lists a prompt's steps and changed files on stderr, if that is a terminal.
func (r *Request) ShowWork(work *domain.Work) { r.newWorkView().showRest(work) }

// workView shows each step once, and again if it fails. It shows nothing unless stderr is a terminal.
type workView struct {
	say   func(format string, args ...any)
	shown map[int]domain.StepState
}

func (r *Request) newWorkView() workView {
	if !terminal.Is(os.Stderr) {
		return workView{func(string, ...any) {}, map[int]domain.StepState{}}
	}
	return workView{r.note, map[int]domain.StepState{}}
}

func (v workView) showStep(step domain.Step) {
	before, line := v.shown[step.Index], terminal.Line(strings.TrimSpace(step.Tool+" "+step.Summary))
	v.shown[step.Index] = step.State
	switch {
	case (step.State == domain.StepFailed || step.State == domain.StepDenied) && before != step.State:
		v.say("  ✗ %s: %s", line, step.State)
	case before == "":
		v.say("  · %s", line)
	}
}

func (v workView) showRest(work *domain.Work) {
	if work == nil {
		return
	}
	for _, step := range work.Steps {
		v.showStep(step)
	}
	if work.OmittedSteps > 0 {
		v.say("  %d steps are not listed", work.OmittedSteps)
	}
	for _, file := range work.Files {
		counts := ""
		if file.Added != nil && file.Removed != nil {
			counts = fmt.Sprintf("  +%d -%d", *file.Added, *file.Removed)
		}
		if file.ByCommand {
			counts += "  (while a command ran)"
		}
		v.say("changed %s%s", terminal.Line(file.Path), counts)
	}
	if work.OmittedFiles > 0 {
		v.say("%d more changes of files are not listed", work.OmittedFiles)
	}
	if work.Incomplete != "" {
		v.say("More may have changed: %s.", work.Incomplete)
	}
}
