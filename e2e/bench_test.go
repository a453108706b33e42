//go:build linux

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func warmSession(b *testing.B) *user {
	u := newUser(b)
	u.start(program + " claude")
	check.Same(b, u.ask("say warm"), "warm") // the first prompt waits for its push
	return u
}

// median reports the middle one of some times.
func median(b *testing.B, times []time.Duration, name string) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name)
}

// Each command finds the session at rest, as it would between a person's questions.
func BenchmarkQuickBesideClaudePrint(b *testing.B) {
	u, printer := warmSession(b), newUser(b)
	var quick, prints []time.Duration
	timed := func(run func() string) time.Duration {
		time.Sleep(500 * time.Millisecond)
		began := time.Now()
		check.Same(b, run(), "ok")
		return time.Since(began)
	}
	for b.Loop() {
		quick = append(quick, timed(func() string { return u.ask("say ok") }))
		prints = append(prints, timed(func() string { return printer.run("claude -p 'say ok'") }))
	}
	median(b, quick, "quick-ms")
	median(b, prints, "claude-p-ms")
}

// The time runs from one prompt's Stop hook to the next one's UserPromptSubmit hook, by the server's log.
func BenchmarkNextQueuedPrompt(b *testing.B) {
	u := warmSession(b)
	var gaps []time.Duration
	for b.Loop() {
		first, second := u.send(client.Prompt{Text: "say one"}), u.send(client.Prompt{Text: "say two"})
		check.Same(b, u.outcome(second), "two")
		gaps = append(gaps, u.logged(second, "prompt seen").Sub(u.logged(first, "prompt answered")))
	}
	median(b, gaps, "gap-ms")
}

func (u *user) logged(id, message string) time.Time {
	var line struct{ Time time.Time }
	check.OK(u.t, json.Unmarshal([]byte(u.run(program+" logs --json --prompt "+id+" | grep '"+message+"'")), &line))
	return line.Time
}

func BenchmarkStop(b *testing.B) {
	u := warmSession(b)
	var times []time.Duration
	for b.Loop() {
		id := u.send(client.Prompt{Text: "hang"})
		u.untilModelHears(id)
		began := time.Now()
		u.run(program + " stop")
		_, err := u.server().Wait(b.Context(), id, nil)
		times = append(times, time.Since(began))
		check.Mentions(b, err, "stopped")
	}
	median(b, times, "stop-ms")
}

// Both figures must be zero. Any process that the server had started would have had page faults.
func BenchmarkIdleSession(b *testing.B) {
	u := warmSession(b)
	time.Sleep(3 * time.Second)
	childFaults := func() int {
		stat := string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", u.servers()[0].PID))))
		return check.Must(strconv.Atoi(strings.Fields(stat[strings.LastIndex(stat, ")"):])[9]))
	}
	_, before := u.model.state()
	for b.Loop() {
		time.Sleep(3 * time.Second)
	}
	_, after := u.model.state()
	b.ReportMetric(float64(after-before), "model-requests")
	b.ReportMetric(float64(childFaults()), "page-faults-of-children")
}
