package webhook

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// sweepInterval is how often the spools are searched for what is too old.
const sweepInterval = 10 * time.Minute

// sweep removes what is too old from all spools, since a webhook whose instruction has changed never comes back for its own.
func (c *courier) sweep(ctx context.Context) {
	root := filepath.Dir(c.spool.path())
	folders, _ := os.ReadDir(root) // with none there is nothing to do
	for _, folder := range folders {
		s := spool(filepath.Join(root, folder.Name()))
		locking, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		unlock, err := s.lock(locking, "send")
		cancel()
		if err != nil {
			continue
		}
		say := c.Say
		if s != c.spool {
			say = func(format string, args ...any) { c.Say(format+" (it was another webhook's)", args...) }
		}
		_ = s.expire(say) // its own webhook reports a failure
		s.tidy()
		unlock()
	}
}

// expire removes the deliveries that have been kept too long, and says which. A batch lasts as long as its youngest.
func (s spool) expire(say func(format string, args ...any)) error {
	batches, waiting, err := s.contents()
	if err != nil {
		return err
	}
	for _, name := range waiting {
		if !s.isOlder(name+deliverySuffix, keptFor) {
			break
		}
		batches = append(batches, batch{Deliveries: []string{name}})
	}
	for _, b := range batches {
		if !s.isOlder(b.Deliveries[len(b.Deliveries)-1]+deliverySuffix, keptFor) {
			continue
		}
		for _, name := range b.Deliveries {
			if b.PromptID == "" {
				say("warning: %s expired, since no session took it within a day", s.describe(name))
			} else {
				say("warning: %s expired after a day, and arrives only if its prompt %s is still queued", s.describe(name), b.PromptID)
			}
		}
		if err := s.remove(b); err != nil {
			return err
		}
	}
	return nil
}

// tidy removes old ids, and the files that a crash has left half written.
func (s spool) tidy() {
	known, _ := os.ReadDir(s.path(knownFolder)) // what cannot be read or removed now is tried again later
	for _, file := range known {
		if name := filepath.Join(knownFolder, file.Name()); s.isOlder(name, knownFor) {
			_ = os.Remove(s.path(name))
		}
	}
	files, _ := os.ReadDir(s.path())
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") && s.isOlder(file.Name(), time.Hour) {
			_ = os.Remove(s.path(file.Name()))
		}
	}
}
