//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	askers = 20
	// historyLag is what a SIGKILL may cost the history.
	historyLag = 50 * time.Millisecond
)

// asked is what became of one prompt, as its sender knows it.
type asked struct {
	text, id string
	// inDoubt means that a crash cut its write off.
	inDoubt bool
	// wronglyNotSent means that it was called not sent, and a retry then found that it had been.
	wronglyNotSent bool
	began          time.Time
	answer         string
	answered       time.Time
}

// crashes kills a private server again and again, under senders that retry with idempotency keys and wait for answers.
func crashes(binary, dir string, duration time.Duration) {
	port := freePort()
	h := launchTurnHost(binary, dir, port, 0, nil)
	stranger := client.New(fmt.Sprint("http://127.0.0.1:", port))
	owner := stranger.WithLocalKey(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, "keys", "send"))))))

	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	var running sync.WaitGroup
	var strangersTries atomic.Int64
	results := make([][]asked, askers)
	for n := range askers {
		running.Go(func() {
			for sequence := 0; pause(ctx, 10*time.Millisecond); sequence++ {
				results[n] = append(results[n], ask(owner, fmt.Sprint("prompt ", n, " ", sequence)))
			}
		})
	}
	running.Go(func() {
		for pause(ctx, 20*time.Millisecond) {
			strangersTries.Add(1)
			_, _ = stranger.Send(ctx, client.Prompt{Text: "stranger"}) // the host's record judges it
		}
	})

	var arrivals []domain.Prompt
	var kills []time.Time
	random := rand.New(rand.NewPCG(3, 0))
	for pause(ctx, time.Duration(200+random.IntN(800))*time.Millisecond) {
		kills = append(kills, h.kill())
		arrivals = append(arrivals, h.arrivals...)
		h = launchTurnHost(binary, dir, port, uint64(len(kills)), h.arrivals[max(0, len(h.arrivals)-3):])
	}
	running.Wait()
	kills = append(kills, h.kill())

	times := map[string]int{}
	for _, prompt := range append(arrivals, h.arrivals...) {
		times[prompt.Content]++
	}
	all := slices.Concat(results...)
	checkAsked(all, times, len(kills))
	expect(strangersTries.Load() > 0 && times["stranger"] == 0, "%d prompts came with no key; %d arrived", strangersTries.Load(), times["stranger"])
	checkHistory(all, kills, must(history.Open(dir, dir).Private().List(domain.HistoryQuery{Limit: 2 * len(all)})))
}

// ask sends a prompt and follows it across restarts. A queue ends with its server, so it sends the prompt again under
// the same key if it is told that the prompt was not sent, that it may not have arrived, or that nobody knows its id.
func ask(server *client.Client, text string) asked {
	a := asked{text: text, began: time.Now()}
	a.send(server)
	for {
		refusal := a.follow(server)
		if refusal == nil || refusal.Status != domain.StatusNotSent && refusal.Status != domain.StatusPending && refusal.Code != http.StatusNotFound {
			return a
		}
		earlier := a.id
		if a.send(server); a.id == earlier {
			a.wronglyNotSent = refusal.Status == domain.StatusNotSent && !a.inDoubt
			return a
		}
	}
}

// send tries until a server takes the prompt.
func (a *asked) send(server *client.Client) {
	for a.id = ""; a.id == ""; {
		var err error
		a.id, err = server.Send(context.Background(), client.Prompt{Text: a.text, ExpectsReply: true, IdempotencyKey: a.text})
		if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Pending {
			a.id, a.inDoubt = refusal.PromptID, true
		} else if err != nil {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

// follow waits for the answer, and returns the server's reason if there is none.
func (a *asked) follow(server *client.Client) *client.Refusal {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	for {
		answer, err := server.Wait(ctx, a.id, nil)
		if err == nil {
			a.answer, a.answered = answer, time.Now()
		}
		if refusal, refused := errors.AsType[*client.Refusal](err); err == nil || refused || !pause(ctx, 5*time.Millisecond) {
			return refusal
		}
	}
}

func checkAsked(all []asked, times map[string]int, kills int) {
	var inDoubt, untrue, wronglyNotSent, answered, astray int
	for _, a := range all {
		if a.inDoubt {
			inDoubt++
		}
		if times[a.text] > 1 || times[a.text] == 0 && !a.inDoubt {
			untrue++
			fmt.Printf("     %q, last known as %s, arrived %d times\n", a.text, a.id, times[a.text])
		}
		if a.wronglyNotSent {
			wronglyNotSent++
		}
		if a.answer != "" {
			answered++
		}
		if a.answer != "" && a.answer != answerTo(a.text) {
			astray++
		}
	}
	expect(len(all) > inDoubt && untrue == 0, "over %d SIGKILLs, %d prompts were acknowledged and %d left in doubt; %d were lost or doubled", kills, len(all)-inDoubt, inDoubt, untrue)
	expect(wronglyNotSent == 0, "%d prompts were called not sent, though they had arrived", wronglyNotSent)
	expect(answered > 0 && astray == 0, "%d senders got an answer; %d got another's", answered, astray)
}

func checkHistory(all []asked, kills []time.Time, entries []domain.HistoryEntry) {
	var astray, missing, excused int
	stored := map[string]bool{}
	for _, entry := range entries {
		stored[entry.ID] = len(entry.Replies) > 0
		astray += len(slices.DeleteFunc(entry.Replies, func(reply domain.Reply) bool { return reply.Text == answerTo(entry.Text) }))
	}
	for _, a := range all {
		switch {
		case a.answer == "" || stored[a.id]:
		// A prompt that was lost takes its later answer with it.
		case slices.ContainsFunc(kills, func(kill time.Time) bool { return a.began.Before(kill) && a.answered.After(kill.Add(-historyLag)) }):
			excused++
		default:
			missing++
		}
	}
	expect(len(entries) > 0 && astray+missing == 0, "the history has %d prompts and %d wrong answers; it lacks %d answers from around a SIGKILL, and %d others", len(entries), astray, excused, missing)
}

func freePort() int {
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
