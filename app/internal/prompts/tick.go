package prompts

import (
	"context"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
)

// change runs edit under the lock, lets the ledger act on the result, and then delivers the events that all this caused.
func (d *Dispatcher) change(edit func()) {
	defer d.events.deliver()
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
	d.tick()
}

// await is a change that waits until edit reports that it is done. edit runs again after each other
// change, and must change nothing until it is done. The error is why ctx or the server ended first.
func (d *Dispatcher) await(ctx context.Context, edit func() (done bool)) error {
	for ctx.Err() == nil {
		d.mu.Lock()
		if edit() {
			d.tick()
			d.mu.Unlock()
			d.events.deliver()
			return nil
		}
		if d.changed == nil {
			d.changed = make(chan struct{})
		}
		changed := d.changed
		d.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-d.life.Done():
			return context.Cause(d.life)
		}
	}
	return context.Cause(ctx)
}

// tick does what the ledger asks for. The lock must be held.
func (d *Dispatcher) tick() {
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
	var tasks ledger.Tasks
	if !d.isStopping() {
		tasks = d.ledger.Tick(time.Now(), d.isWatched)
	}
	d.releaseFiles()
	for _, parcel := range tasks.Push {
		d.events.enqueue(queued{step: func() { d.Recorder.MarkPending(parcel.ID) }})
	}
	if len(tasks.Push) > 0 {
		d.background.Go(func() { d.push(tasks.Push) })
	}
	if tasks.AskHost {
		go d.askHost()
	}
	if tasks.Next.Equal(d.nextTick) {
		return
	}
	if d.timer != nil {
		d.timer.Stop()
	}
	if d.nextTick = tasks.Next; !tasks.Next.IsZero() {
		d.timer = time.AfterFunc(time.Until(tasks.Next), func() { d.change(func() { d.nextTick = time.Time{} }) })
	}
}

// releaseFiles lets go of the files of the prompts that are over, once the lock is free.
func (d *Dispatcher) releaseFiles() {
	for id, files := range d.heldFiles {
		if d.ledger.IsOpen(id) {
			continue
		}
		delete(d.heldFiles, id)
		d.events.enqueue(queued{step: func() {
			for _, file := range files {
				file.Release()
			}
		}})
	}
}

func (d *Dispatcher) isWatched() bool { return d.glanced.Swap(false) || d.attendees.Load() > 0 }

func (d *Dispatcher) askHost() {
	asked := time.Now()
	state := d.HostState(d.life)
	d.change(func() { d.ledger.HostState(state, asked) })
}

// push writes prompts that have waited in the queue. Their senders learn the outcome from their receipts.
func (d *Dispatcher) push(parcels []ledger.Parcel) {
	d.events.deliver() // the tick's caller may not have delivered the marks yet
	for _, parcel := range parcels {
		d.storeDeparture(domain.StatusPending, parcel)
		ctx, cancel := context.WithTimeoutCause(d.pushing, hostTimeout, errHostTimeout)
		queued := delivery{dispatcher: d, source: Source{Log: d.Log}, parcel: parcel, wasQueued: true}
		_ = queued.write(ctx)
		cancel()
	}
}
