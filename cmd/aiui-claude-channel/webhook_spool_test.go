//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func (p process) crash() {
	check.OK(p.t, p.Process.Kill())
	p.exitCode()
}

// deliver posts a body that is its own id.
func (w webhookListener) deliver(body string) int {
	return w.post(body, webhookToken, "X-GitHub-Delivery: "+body)
}

func (u user) attached(prompt domain.Prompt) []string {
	files := []string{u.read(prompt.Meta["file_path"])}
	for i := 2; prompt.Meta[fmt.Sprint("file_path_", i)] != ""; i++ {
		files = append(files, u.read(prompt.Meta[fmt.Sprint("file_path_", i)]))
	}
	return files
}

func (u user) keptDeliveries() []string {
	return check.Must(filepath.Glob(u.cache("webhooks/*/*.delivery.v1")))
}

func TestWebhookKeepsDeliveriesThroughItsCrashAndSendsThemTogetherOnce(t *testing.T) {
	u := newUser(t)
	w := u.startWebhook()
	var bodies []string
	for i := range 103 {
		bodies = append(bodies, fmt.Sprint("job-", i))
		check.Same(t, w.deliver(bodies[i]), http.StatusAccepted)
	}
	check.Same(t, w.deliver("job-0"), http.StatusOK)
	w.crash()
	w = u.startWebhook()
	c := u.start()
	first, second := c.prompt(), c.prompt()
	check.Same(t, [][]string{u.attached(first), u.attached(second)}, [][]string{bodies[:100], bodies[100:]})
	check.Mentions(t, second, "Triage this.\n\n", "3 webhook deliveries", "file_name_3:delivery job-102", "reply:expected")
	c.answer(second.ID, "A missing import.")
	w.messages().until("A missing import.")
	check.Same(t, w.post("another body", webhookToken, "X-GitHub-Delivery: job-7"), http.StatusOK)
	c.send("the next to arrive")

	other := u.startWebhookFor("Another instruction.")
	check.Same(t, other.deliver("job-7"), http.StatusOK)
	check.Mentions(t, c.prompt().Content, "Another instruction.")
}

func TestWebhookKeepsADeliveryUntilItHasLeftTheServersQueue(t *testing.T) {
	for _, mode := range []string{"--private=false", "--private", "--no-history"} {
		t.Run(mode, func(t *testing.T) {
			u := newUser(t).with("AIUI_HOOKS=1")
			c := u.start(mode, "--inbox")
			w := u.startWebhook()
			for _, body := range []string{"fetched", "withdrawn", "first", "second"} {
				check.Same(t, w.deliver(body), http.StatusOK)
			}
			messages := w.messages()
			check.Mentions(t, c.tool("inbox", "{}"), `"webhook_delivery":"fetched"`)
			check.Mentions(t, u.run("stop", strings.Fields(messages.until("delivery withdrawn"))[3]), "exit 0")
			check.Same(t, w.deliver("third"), http.StatusOK) // its round has seen the two leave
			w.crash()
			w = u.startWebhook()
			check.Same(t, w.deliver("fourth"), http.StatusOK)
			check.Same(t, len(u.keptDeliveries()), 4)

			c.crash()
			check.Same(t, w.deliver("fifth"), http.StatusAccepted)
			c = u.with("AIUI_HOOKS=0").start(mode)
			for _, want := range []string{"first", "second", "third", "fourth", "fifth"} {
				check.Same(t, u.attached(c.prompt()), []string{want})
			}
			check.Same(t, w.deliver("last"), http.StatusOK)
			check.Same(t, u.attached(c.prompt()), []string{"last"})
		})
	}
}

func TestWebhookSendsAnewWhatAServersCrashCutOff(t *testing.T) {
	u := newUser(t)
	w := u.startWebhookFor(strings.Repeat("<more than a pipe holds>\n", 4000))
	check.Same(t, w.deliver("cut off"), http.StatusAccepted)
	c := u.start()
	check.Must(c.lines.Peek(1))
	c.crash()
	check.Same(t, u.attached(u.start().prompt()), []string{"cut off"})
	w.messages().until("sent anew")
}

func TestWebhookSaysWhatExpired(t *testing.T) {
	u := newUser(t)
	w := u.startWebhook()
	check.Same(t, []int{w.deliver("old"), w.deliver("new")}, []int{http.StatusAccepted, http.StatusAccepted})
	check.OK(t, os.Chtimes(u.keptDeliveries()[0], time.Time{}, time.Now().Add(-25*time.Hour)))
	w.messages().until("delivery old expired")
	check.Same(t, u.attached(u.start().prompt()), []string{"new"})
}

func TestWebhookWithNoRoomOnDiskStillSendsAtOnceOrRefuses(t *testing.T) {
	u := newUser(t)
	u.write(u.cache("webhooks"), "a file, where the folder should be")
	w := u.startWebhook()
	check.Same(t, w.deliver("d1"), http.StatusServiceUnavailable)
	c := u.start()
	check.Same(t, []int{w.deliver("d1"), w.deliver("d1")}, []int{http.StatusOK, http.StatusOK})
	check.Same(t, u.attached(c.prompt()), []string{"d1"})
	c.send("the next to arrive")
}

func TestWebhookSendsOnlyTheWantedEvents(t *testing.T) {
	u := newUser(t)
	c := u.start()
	w := u.startWebhook("--event", "workflow_run", "--event", "Issues")
	for _, event := range []string{"check_run", "check_suite", "workflow_job", "workflow_run", "", "issues"} {
		check.Same(t, w.post("{}", webhookToken, "X-GitHub-Event: "+event), http.StatusOK)
	}
	check.Same(t, []string{c.prompt().Meta["webhook_event"], c.prompt().Meta["webhook_event"]}, []string{"workflow_run", "issues"})
	c.send("the next to arrive")
}

func TestWebhookMasksABodyBeforeItIsKept(t *testing.T) {
	u := newUser(t)
	const body, masked = `{"client_secret": "plum-otter-4417", "amount": 12}`, `{"client_secret": "•••", "amount": 12}`
	w := u.startWebhook()
	check.Same(t, w.post(body, webhookToken), http.StatusAccepted)
	w.messages().until("masked 1 value")
	check.Same(t, strings.Contains(u.read(u.keptDeliveries()[0]), "plum"), false)
	c := u.start()
	check.Same(t, u.attached(c.prompt()), []string{masked})
	check.Same(t, u.startWebhook("--no-mask").post(body, webhookToken) < 300, true)
	check.Same(t, u.attached(c.prompt()), []string{body})
}
