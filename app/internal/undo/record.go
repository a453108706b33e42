package undo

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

const (
	keptPrompts = 20
	// maxDiffBytes is what a prompt keeps of its diffs.
	maxDiffBytes = 1_000_000
	// Each step writes its files' whole diffs to the history again. Past maxWrittenBytes for one prompt, only short ones are.
	maxWrittenBytes = 16 << 20
	shortDiffBytes  = 16 << 10
	// compareTimeout bounds the time for one step's diffs.
	compareTimeout = time.Second
	// listName has the format's version.
	listName = "list.v1.json"
)

// record is what is known of the changes of a prompt that may take more steps.
type record struct {
	id   string
	list changes.List
	// diffBytes has the size of each file's diff.
	diffBytes                          map[string]int
	allDiffBytes, writtenBytes, copied int
}

// recordOf returns a prompt's record. If it is new, it also returns the changes that take an undone list off the prompt's work.
func (t *Tracker) recordOf(id string) (r *record, reset []domain.WorkChange) {
	if i := slices.IndexFunc(t.records, func(r *record) bool { return r.id == id }); i >= 0 {
		return t.records[i], nil
	}
	r = &record{id: id, diffBytes: map[string]int{}}
	t.records = append(t.records[max(0, len(t.records)-keptPrompts+1):], r)
	if r.list, _ = t.readList(id); r.list.Phase != changes.Standing { // the user has submitted the prompt again
		for _, e := range r.list.Files {
			reset = append(reset, domain.WorkChange{File: &domain.ChangedFile{Path: e.Path}, Whole: true, Unchanged: true})
		}
		r.list, reset = changes.List{}, append(reset, domain.WorkChange{UndoneAt: &time.Time{}})
	}
	return r, reset
}

// record adds a step's changes to its prompt's list, and to its work.
func (t *Tracker) record(w *watch, step changes.Step) {
	if step.Incomplete != "" {
		t.dispatcher.AddWork(w.promptID, domain.WorkChange{Incomplete: step.Incomplete})
	}
	if len(step.Changes) == 0 && !step.MovedHead {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r, work := t.recordOf(w.promptID)
	r.list.MovedHead = r.list.MovedHead || step.MovedHead
	isFirst, copiedBefore, omitted, anyUnchanged := len(r.list.Files) == 0, r.copied, 0, false
	ended, masker := time.Now(), sync.OnceValue(func() *mask.Masker { return t.envFiles.Masker(t.Dir) })
	for _, change := range step.Changes {
		if !r.list.HasRoomFor(change.Path) {
			omitted++
			continue
		}
		e := r.list.Add(change, w.since, ended)
		if e == nil {
			continue
		}
		e.ByCommand = e.ByCommand || w.isCommand
		before := t.keepBefore(r, e, change)
		file, text := e.Describe(), ""
		if e.IsChanged() && before.IsKnown() && change.After.IsKnown() && time.Since(ended) < compareTimeout {
			patch := changes.Diff(step.Prefix+e.Path, before, change.After, masker())
			if text, file.Binary = patch.Text, patch.Binary; !patch.Binary && !patch.TooLong {
				file.Added, file.Removed = &patch.Added, &patch.Removed
			}
		}
		kept := r.fit(e.Path, text)
		anyUnchanged = anyUnchanged || !e.IsChanged()
		work = append(work, domain.WorkChange{File: &file, Whole: true, Unchanged: !e.IsChanged(), Diff: kept, DiffCut: kept != text})
	}
	if omitted > 0 {
		work = append(work, domain.WorkChange{OmittedFiles: omitted}, domain.WorkChange{Incomplete: changes.TooMuch})
	}
	if err := t.saveList(r.id, r.list.Undoable(), false); err != nil {
		t.Log.Warn("the copies for undo cannot be stored", zap.String("prompt", r.id), zap.Error(err))
		t.Copies.Remove(r.id) // an earlier list would undo only a part
	} else if anyUnchanged {
		t.Copies.Remove(r.id, append(r.list.Digests(), listName)...)
	}
	if isFirst || r.copied>>20 != copiedBefore>>20 { // measuring the copies takes a while
		t.prune(r.id)
	}
	t.dispatcher.AddWork(r.id, work...)
}

// keepBefore makes sure that there is a copy of a file as it was before the prompt, or else marks its entry. It returns that state.
func (t *Tracker) keepBefore(r *record, e *changes.Entry, change changes.Change) changes.State {
	before, isKept := e.Before, true
	switch {
	case !before.Exists() || !e.IsChanged():
	case before.Digest == change.Before.Digest:
		before.Content = change.Before.Content
		r.copied += len(before.Content)
		isKept = before.IsKnown() && int64(r.copied) <= t.CopyBytes && t.Copies.Save(r.id, before.Digest, before.Content, false) == nil
	default:
		before.Content = t.readCopy(r.id, before)
		isKept = before.IsKnown()
	}
	// The list is JSON, which would change a name that is not UTF-8.
	e.NotKept = e.NotKept || e.Hidden || !isKept || !change.After.IsKnown() || !utf8.ValidString(e.Path)
	return before
}

// readCopy returns a state's content, or nil unless its copy has the very bytes.
func (t *Tracker) readCopy(id string, state changes.State) []byte {
	content, err := t.Copies.Read(id, state.Digest)
	if found := changes.File(content, 0); err == nil && found.Digest == state.Digest {
		return found.Content
	}
	return nil
}

// fit cuts a file's new diff to what is left of the prompt's room.
func (r *record) fit(path, diff string) string {
	r.allDiffBytes -= r.diffBytes[path]
	room := maxDiffBytes - r.allDiffBytes
	if r.writtenBytes > maxWrittenBytes {
		room = min(room, shortDiffBytes)
	}
	if len(diff) > room {
		diff = strings.Clone(diff[:strings.LastIndexByte(diff[:room], '\n')+1])
	}
	r.diffBytes[path], r.allDiffBytes, r.writtenBytes = len(diff), r.allDiffBytes+len(diff), r.writtenBytes+len(diff)
	return diff
}

// prune removes the copies of the prompts that are too old, or for which there is no room.
func (t *Tracker) prune(spare string) {
	var bytes int64
	for i, usage := range t.Copies.Usage() {
		if bytes += usage.Bytes; usage.PromptID != spare && (i >= keptPrompts || bytes > t.CopyBytes) {
			t.Copies.Remove(usage.PromptID)
		}
	}
}

func (t *Tracker) saveList(id string, list changes.List, durable bool) error {
	encoded, err := json.Marshal(list, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return t.Copies.Save(id, listName, encoded, durable)
}

func (t *Tracker) readList(id string) (list changes.List, err error) {
	encoded, err := t.Copies.Read(id, listName)
	if err == nil {
		err = json.Unmarshal(encoded, &list)
	}
	return list, err
}
