package webhook

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
)

const (
	maxKept      = 1000
	maxKeptBytes = 100 << 20
	// keptFor is how long a delivery waits for a session.
	keptFor = 24 * time.Hour
	// knownFor is how long the id of one that has gone is remembered. Services retry, or let a user, for three days.
	knownFor = 7 * 24 * time.Hour

	deliverySuffix = ".delivery.v1"
	batchSuffix    = ".batch.v1"
	knownFolder    = "known"
)

var (
	errKnown = errors.New("it was written before, or waits already")
	errFull  = fmt.Errorf("%s deliveries, or %s, are kept already", units.Count(maxKept), units.Bytes(maxKeptBytes))
)

// spool is the folder in which a webhook keeps its deliveries. It is the only state, so a process
// may end at any moment, and several may share it.
//
//	NUMBER-ID.delivery.v1   a line of JSON with the delivery's labels, and then its body
//	NUMBER-ID.batch.v1      a [batch], named after its first delivery
//	known/ID                an empty file for each id whose delivery has gone
//
// NUMBER rises with each delivery, and ID is a digest of the sender's id, or empty.
type spool string

// spoolOf returns the spool of the webhook that has a folder, a secret and an instruction.
func spoolOf(cache, dir, secret, instruction string) spool {
	return spool(filepath.Join(cache, "webhooks", digest(fmt.Sprintf("%q %q %q", dir, secret, instruction))))
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

func (s spool) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// key returns the idempotency key for something of this webhook's, which no other sender's can equal.
func (s spool) key(name string) string { return "webhook-" + digest(filepath.Base(string(s))+name) }

// lock waits for one of the spool's locks, which ends with its process at the latest.
func (s spool) lock(ctx context.Context, purpose string) (unlock func(), err error) {
	if err := os.MkdirAll(s.path(knownFolder), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.path(purpose + ".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// names returns the files that have a suffix, without it, oldest first.
func (s spool) names(suffix string) (names []string, err error) {
	files, err := os.ReadDir(s.path())
	for _, file := range files {
		if name, found := strings.CutSuffix(file.Name(), suffix); found {
			names = append(names, name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func idOf(name string) string {
	_, id, _ := strings.Cut(name, "-")
	return id
}

// add returns a delivery's name once it is safe on disk.
func (s spool) add(ctx context.Context, d delivery) (name string, err error) {
	unlock, err := s.lock(ctx, "add")
	if err != nil {
		return "", err
	}
	defer unlock()
	kept, err := s.names(deliverySuffix)
	if err != nil {
		return "", err
	}
	var id string
	if d.ID != "" {
		// An id is marked as known before its delivery is removed, so it is found in this order.
		id = digest(d.ID)
		if slices.ContainsFunc(kept, func(name string) bool { return idOf(name) == id }) {
			return "", errKnown
		}
		if _, err := os.Stat(s.path(knownFolder, id)); err == nil {
			return "", errKnown
		}
	}
	number, bytes := time.Now().UnixNano(), int64(len(d.body))
	for _, name := range kept {
		earlier, _ := strconv.ParseInt(strings.TrimSuffix(name, "-"+idOf(name)), 10, 64) // zero does no harm
		number = max(number, earlier+1)
		if info, err := os.Stat(s.path(name + deliverySuffix)); err == nil {
			bytes += info.Size()
		}
	}
	if len(kept) >= maxKept || bytes > maxKeptBytes {
		return "", errFull
	}
	name = fmt.Sprintf("%019d-%s", number, id)
	line, err := json.Marshal(d.labels)
	if err != nil {
		return "", err
	}
	return name, s.write(name+deliverySuffix, slices.Concat(line, []byte("\n"), d.body))
}

func (s spool) write(file string, content []byte) error {
	if err := atomicfile.Replace(s.path(file), content, 0o600); err != nil {
		return err
	}
	if folder, err := os.Open(s.path()); err == nil {
		_ = folder.Sync() // so that the name outlasts a power cut too, on the systems that need and allow this
		_ = folder.Close()
	}
	return nil
}

// keptDelivery reads a delivery's body from its file.
type keptDelivery struct {
	labels
	*bufio.Reader
	io.Closer
}

var errDamaged = errors.New("its file is damaged")

func (s spool) open(name string) (keptDelivery, error) {
	file, err := os.Open(s.path(name + deliverySuffix))
	if err != nil {
		return keptDelivery{}, err
	}
	d := keptDelivery{Reader: bufio.NewReader(file), Closer: file}
	line, _ := d.ReadSlice('\n') // half a line does not parse
	if json.Unmarshal(line, &d.labels) != nil {
		return keptDelivery{}, errors.Join(errDamaged, file.Close())
	}
	return d, nil
}

// describe names a delivery for the user.
func (s spool) describe(name string) string {
	d, err := s.open(name)
	if err == nil {
		_ = d.Close()
	}
	return d.name()
}

func (s spool) isOlder(file string, age time.Duration) bool {
	info, err := os.Stat(s.path(file))
	return err == nil && time.Since(info.ModTime()) > age
}

// batch is the deliveries of one prompt. It is stored before it is sent, so that a second
// try has the same files under the same key, and the server lets only one of them through.
type batch struct {
	Deliveries []string `json:"deliveries"`
	// PromptID is set once a server has taken it.
	PromptID string `json:"prompt,omitzero"`
	// Replaces is a prompt that a server's crash cut off. That has used the key up, so this is part of the next.
	Replaces string `json:"replaces,omitzero"`
}

func (b batch) name() string { return b.Deliveries[0] }

func (s spool) save(b batch) error {
	content, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return s.write(b.name()+batchSuffix, content)
}

// contents returns the batches, and the deliveries that are in none, oldest first.
func (s spool) contents() (batches []batch, waiting []string, err error) {
	names, err := s.names(batchSuffix)
	if err != nil {
		return nil, nil, err
	}
	batched := map[string]bool{}
	for _, name := range names {
		content, err := os.ReadFile(s.path(name + batchSuffix))
		if err != nil {
			return nil, nil, err
		}
		var b batch
		if json.Unmarshal(content, &b) != nil || len(b.Deliveries) == 0 {
			_ = os.Remove(s.path(name + batchSuffix)) // its deliveries wait anew
			continue
		}
		batches = append(batches, b)
		for _, name := range b.Deliveries {
			batched[name] = true
		}
	}
	waiting, err = s.names(deliverySuffix)
	return batches, slices.DeleteFunc(waiting, func(name string) bool { return batched[name] }), err
}

// finish removes a batch that has gone, and remembers its ids.
func (s spool) finish(b batch) error {
	for _, name := range b.Deliveries {
		if id := idOf(name); id != "" {
			_ = os.WriteFile(s.path(knownFolder, id), nil, 0o600) // on a full disk, making room matters more
		}
	}
	return s.remove(b)
}

// remove takes the batch's own file last, so that a crash leaves none of its deliveries to wait anew.
func (s spool) remove(b batch) error {
	for _, name := range b.Deliveries {
		if err := removeIfThere(s.path(name + deliverySuffix)); err != nil {
			return err
		}
	}
	return removeIfThere(s.path(b.name() + batchSuffix))
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
