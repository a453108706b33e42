package pages

import (
	"context"
	"reflect"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/pagetools"
)

// announceDelay gathers a burst of registrations into one announcement. Later
// changes do not extend it, so a busy page cannot put the announcement off.
const announceDelay = 50 * time.Millisecond

const maxToolMessageBytes = 8 << 20

// Tools serves /tools, and runs the model's calls. It is safe for concurrent use.
type Tools struct {
	buffered   *budget.Budget
	workingTab func() domain.Tab
	log        *zap.Logger
	changed    chan struct{}

	mu        sync.Mutex
	directory *pagetools.Directory
	listed    []domain.ListedTool
	stale     bool          // listed may be out of date, and a refresh is due
	revised   chan struct{} // closed, and replaced, when a registration comes or goes
}

func newTools(nameLimit int, buffered *budget.Budget, workingTab func() domain.Tab, log *zap.Logger) *Tools {
	return &Tools{
		buffered: buffered, workingTab: workingTab, log: log, changed: make(chan struct{}, 1),
		directory: pagetools.NewDirectory(nameLimit), revised: make(chan struct{}),
	}
}

func (t *Tools) serve(life context.Context, client wiring.Client) error {
	clientID, conn := client.ID, client.Conn
	t.locked(func() { t.directory.Join(clientID, client.Sender.Origin, sender(conn)) })
	defer t.locked(func() {
		expected := t.directory.Leave(clientID, time.Now())
		time.AfterFunc(time.Until(expected), func() { t.locked(t.refresh) })
	})
	return socket{
		conn: conn, log: client.Log, buffered: t.buffered, maxBytes: maxToolMessageBytes,
		receive: func(message []byte) (err error) {
			apply := t.directory.Prepare(clientID, message) // the slow part, so outside the lock
			t.locked(func() { err = apply(time.Now()) })
			return err
		},
		refuse: func(head []byte, cause error) { t.locked(func() { t.directory.Refuse(clientID, head, cause) }) },
	}.serve(life)
}

// Registrations returns what connected pages offer.
func (t *Tools) Registrations() (registrations []domain.Registration) {
	t.locked(func() { registrations = t.directory.Registrations() })
	return registrations
}

// Summary returns the page tools' part of /health.
func (t *Tools) Summary() (summary domain.PageToolsSummary) {
	t.locked(func() { summary = t.directory.Summary() })
	return summary
}

// Listed returns the page tools as MCP tools. The result must not be changed.
func (t *Tools) Listed() (listed []domain.ListedTool) {
	t.locked(func() {
		if t.stale {
			t.refresh()
		}
		listed = t.listed
	})
	return listed
}

// Changed gets a value when Listed has a new answer. It serves one receiver.
func (t *Tools) Changed() <-chan struct{} { return t.changed }

// locked runs use under the mutex, and acts on any change that it made to the registrations.
func (t *Tools) locked(use func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.directory.Revision()
	use()
	if t.directory.Revision() == before {
		return
	}
	close(t.revised)
	t.revised = make(chan struct{})
	if !t.stale {
		t.stale = true
		time.AfterFunc(announceDelay, func() { t.locked(t.refresh) })
	}
}

func (t *Tools) refresh() {
	t.stale = false
	listed := t.directory.Listed(time.Now())
	if reflect.DeepEqual(listed, t.listed) {
		return
	}
	t.listed = listed
	t.log.Info("page tools changed", zap.Int("tools", len(listed)))
	select {
	case t.changed <- struct{}{}:
	default:
	}
}
