package approvals

import (
	"context"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// dialogDelay is how long the host may take to report a dialog that it has opened.
	dialogDelay = time.Second
	// Asking the host starts a process, so a request that has waited long is checked less often.
	shortestCheckInterval = 2 * time.Second
	longestCheckInterval  = 15 * time.Second
)

// checkTerminal ends the requests whose dialogs are gone. No hook tells of a yes
// in the terminal until the tool has ended, which can take minutes; the host's state does.
func (d *Desk) checkTerminal(ctx context.Context) {
	if d.hostState == nil || len(d.list()) == 0 {
		return
	}
	began := time.Now()
	state := d.hostState(ctx)
	d.end("the terminal answered", func(r *request) bool {
		if began.Sub(r.asked) < dialogDelay {
			return false
		}
		if state == domain.ActivityWaiting {
			r.dialogSeen = true
			return false
		}
		// A background subagent's request may have no dialog yet.
		return state != domain.ActivityUnknown && (r.event.Agent == "" || r.dialogSeen)
	})
}

// checkIsDue reports whether a listing should check the terminal first, and if so counts it as done.
func (d *Desk) checkIsDue() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.requests) == 0 {
		return false
	}
	newest := time.Since(d.requests[len(d.requests)-1].asked)
	if newest < dialogDelay || time.Since(d.lastCheck) < min(max(newest/10, shortestCheckInterval), longestCheckInterval) {
		return false
	}
	d.lastCheck = time.Now()
	return true
}
