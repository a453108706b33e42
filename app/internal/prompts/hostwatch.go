package prompts

import (
	"sync/atomic"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// hostPollInterval is long because asking the host starts a process.
	hostPollInterval = 10 * time.Second
	// decisionDelay is just past the second in which the host's answer would not be believed.
	decisionDelay = 1200 * time.Millisecond
)

// hostWatch asks the host what it is doing, where hooks cannot tell: in older hosts Esc fires none.
// It asks only while a turn runs and someone waits or looks, or when an outcome depends on it.
// An idle session has no timer. The dispatcher's lock guards it, but for the atomic fields.
type hostWatch struct {
	dispatcher *Dispatcher
	attendees  atomic.Int32
	// glanced is set if someone has read the activity since the last poll.
	glanced atomic.Bool
	timer   *time.Timer // nil while no poll is due
}

func (w *hostWatch) attend() (leave func()) {
	w.attendees.Add(1)
	return func() { w.attendees.Add(-1) }
}

// schedule makes sure of a poll if one may be needed. It comes soon if a turn has just ended undecided.
func (w *hostWatch) schedule(turnEnded bool) {
	d := w.dispatcher
	state, undecided := d.ledger.Activity().State, d.ledger.Undecided()
	switch {
	case d.HostState == nil || d.isStopping():
	case turnEnded && undecided:
		w.pollAfter(decisionDelay)
	case w.timer == nil && (undecided || state == domain.ActivityWorking || state == domain.ActivityWaiting):
		w.pollAfter(hostPollInterval)
	}
}

func (w *hostWatch) pollAfter(delay time.Duration) {
	w.stop()
	w.timer = time.AfterFunc(delay, w.poll)
}

func (w *hostWatch) poll() {
	d := w.dispatcher
	var needed bool
	d.change(func() {
		w.stop()
		wanted := w.glanced.Swap(false) || w.attendees.Load() > 0
		needed = d.ledger.Undecided() || wanted && d.ledger.Activity().State != domain.ActivityIdle
	})
	if needed {
		asked := time.Now()
		state := d.HostState(d.life)
		d.change(func() { d.ledger.HostState(state, asked) })
	}
	d.change(func() { w.schedule(false) })
}

func (w *hostWatch) stop() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}
