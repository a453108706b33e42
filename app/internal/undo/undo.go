package undo

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
)

// direction is an undo's, or a redo's.
type direction struct {
	done     string
	to       changes.Phase
	reversed bool
}

var (
	back  = direction{done: "undone", to: changes.Undone, reversed: true}
	forth = direction{done: "redone", to: changes.Standing}
)

func (d direction) states(e *changes.Entry) (from, to changes.State) {
	if d.reversed {
		return e.After, e.Before
	}
	return e.Before, e.After
}

// Undo puts a prompt's files back as they were before it, or changes nothing. Without partly, it refuses
// with [domain.ErrOnlyPartly] if that would not take back all that the prompt may have changed.
func (t *Tracker) Undo(by domain.Sender, id string, partly bool) (domain.UndoResult, error) {
	return t.move(by, id, back, partly)
}

// Redo gives back what an undo overwrote or removed.
func (t *Tracker) Redo(by domain.Sender, id string) (domain.UndoResult, error) {
	return t.move(by, id, forth, true)
}

func (t *Tracker) move(by domain.Sender, id string, d direction, partly bool) (result domain.UndoResult, err error) {
	if err := t.dispatcher.CheckManageable(by, id); err != nil {
		return result, err
	}
	t.endAbandoned()
	t.mu.Lock()
	defer t.mu.Unlock()
	receipt, err := t.dispatcher.Lookup(id)
	if err != nil {
		return result, err
	}
	list, err := t.listToMove(receipt, d)
	if err != nil {
		return result, fmt.Errorf("%w: %w", domain.ErrNotNow, err)
	}
	for _, file := range receipt.Work.Files {
		if slices.ContainsFunc(list.Files, func(e *changes.Entry) bool { return e.Path == file.Path }) {
			result.Files = append(result.Files, file.Path)
		} else {
			result.Left = append(result.Left, file.Path)
		}
	}
	// A crash may have come between the last file and the news of it.
	if list.Phase != d.to {
		if err := t.checkFiles(id, list, d); err != nil {
			return result, fmt.Errorf("%w: %w", domain.ErrNotNow, err)
		}
		if err := checkWhole(receipt.Work, result.Left); err != nil && !partly && list.Phase != changes.Midway {
			return result, err
		}
		if err := t.writeFiles(id, list, d); err != nil {
			return result, err
		}
	}
	var undoneAt time.Time
	if d == back {
		undoneAt = time.Now().UTC()
	}
	t.dispatcher.AddWork(id, domain.WorkChange{UndoneAt: &undoneAt})
	t.Log.Info("changes "+d.done, zap.String("prompt", id), zap.Int("files", len(result.Files)), zap.Int("left", len(result.Left)), logfield.Optional("origin", by.Origin))
	return result, nil
}

// listToMove returns a prompt's list, unless something other than the files' present state is in the way.
func (t *Tracker) listToMove(receipt domain.Receipt, d direction) (changes.List, error) {
	list, err := t.readList(receipt.ID)
	switch busy := t.dispatcher.WhyBusy(); {
	case busy != "":
		return list, errors.New(busy)
	case receipt.Work == nil || len(receipt.Work.Files) == 0:
		return list, errors.New("the prompt has no changed files")
	case err != nil:
		return list, fmt.Errorf("no copies of its files are kept, as there are only for the latest %d prompts that changed any", keptPrompts)
	case list.MovedHead:
		return list, errors.New("HEAD, the branch or the stash changed during one of its steps")
	case len(list.Files) == 0:
		return list, errors.New("there is no copy of any of its files")
	case d == back && list.Phase == d.to && receipt.Work.Undone:
		return list, errors.New("its changes are undone already")
	case d == forth && list.Phase == d.to && !receipt.Work.Undone:
		return list, errors.New("its changes are not undone")
	}
	return list, nil
}

func checkWhole(work *domain.Work, left []string) error {
	switch {
	case work.Incomplete != "":
		return fmt.Errorf("%w, since more may have changed: %s", domain.ErrOnlyPartly, work.Incomplete)
	case len(left) > 0:
		return fmt.Errorf("%w, since there is no copy of %s", domain.ErrOnlyPartly, nameSome(left))
	}
	return nil
}

func nameSome(paths []string) string {
	const most = 5
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// checkFiles makes sure that every file is as the prompt, or its undo, left it, and that it can be put back.
func (t *Tracker) checkFiles(id string, list changes.List, d direction) error {
	goes, empties := map[string]bool{}, map[string]bool{} // the files that are removed, and their folders
	for _, e := range list.Files {
		if _, to := d.states(e); !to.Exists() {
			goes[e.Path] = true
			for folder := path.Dir(e.Path); folder != "."; folder = path.Dir(folder) {
				empties[folder] = true
			}
		}
	}
	var disturbed, changed, lost []string
	for _, e := range list.Files {
		from, to := d.states(e)
		found, obstacle, err := t.Project.Read(e.Path)
		isDone := list.Phase == changes.Midway && found.Same(to)
		switch {
		case err != nil:
			return err
		case e.Disturbed:
			disturbed = append(disturbed, e.Path)
		case !isDone && (!found.Same(from) || obstacle != "" && !goes[obstacle] && (obstacle != e.Path || !empties[obstacle])):
			changed = append(changed, e.Path)
		case !isDone && to.Exists() && t.readCopy(id, to) == nil:
			lost = append(lost, e.Path)
		}
	}
	switch {
	case len(disturbed) > 0:
		return fmt.Errorf("something else changed %s between the prompt's steps", nameSome(disturbed))
	case len(changed) > 0:
		return fmt.Errorf("something else has changed %s since", nameSome(changed))
	case len(lost) > 0:
		return fmt.Errorf("the copy of %s is no longer kept", nameSome(lost))
	}
	return nil
}

// writeFiles first keeps all that it is about to overwrite or remove.
func (t *Tracker) writeFiles(id string, list changes.List, d direction) error {
	var pending []*changes.Entry
	for _, e := range list.Files {
		from, _ := d.states(e)
		found, _, err := t.Project.Read(e.Path)
		if err == nil && found.Same(from) {
			if pending = append(pending, e); found.Exists() {
				err = t.Copies.Save(id, found.Digest, found.Content, true)
			}
		}
		if err != nil {
			return fmt.Errorf("%w: nothing was changed, since no copy of %s can be made: %w", domain.ErrNotNow, e.Path, err)
		}
	}
	list.Phase = changes.Midway
	if err := t.saveList(id, list, true); err != nil {
		return fmt.Errorf("%w: nothing was changed, since the list of its files cannot be written: %w", domain.ErrNotNow, err)
	}
	t.records = slices.DeleteFunc(t.records, func(r *record) bool { return r.id == id })
	err := t.replace(id, pending, d)
	if err == nil {
		t.readUntold()
		list.Phase, list.Untold = d.to, !list.Untold // a redo cancels the news of an undo
		if t.untold[id] = list; !list.Untold {
			delete(t.untold, id)
		}
		err = t.saveList(id, list, true)
	}
	if err != nil {
		return fmt.Errorf("%w: it stopped part-way, and asking again finishes it: %w", domain.ErrNotNow, err)
	}
	t.prune(id)
	return nil
}

// replace removes files before it writes any, since one may stand where a folder must be. It removes
// the latest first, so that a new folder is empty by the time that the file which came with it goes.
func (t *Tracker) replace(id string, entries []*changes.Entry, d direction) error {
	for _, e := range slices.Backward(entries) {
		if _, to := d.states(e); !to.Exists() {
			if _, err := t.Project.Write(e.Path, to, e.NewFolder); err != nil {
				return err
			}
		}
	}
	for _, e := range entries {
		_, to := d.states(e)
		if !to.Exists() {
			continue
		}
		if to.Content = t.readCopy(id, to); to.Content == nil {
			return fmt.Errorf("the copy of %s has just gone", e.Path)
		}
		made, err := t.Project.Write(e.Path, to, "")
		if err != nil {
			return err
		}
		e.NewFolder = made
	}
	return nil
}

// readUntold finds, once, what an earlier run undid and never told the model.
func (t *Tracker) readUntold() {
	if t.untold != nil {
		return
	}
	t.untold = map[string]changes.List{}
	for _, usage := range t.Copies.Usage() {
		if list, _ := t.readList(usage.PromptID); list.Untold {
			t.untold[usage.PromptID] = list
		}
	}
}

// takeNews returns the files that were put back, and those that were brought back, since the model last heard.
func (t *Tracker) takeNews() (undone, redone []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readUntold()
	for _, id := range slices.Sorted(maps.Keys(t.untold)) {
		news := t.untold[id]
		for _, e := range news.Files {
			if news.Phase == changes.Standing {
				redone = append(redone, e.Path)
			} else {
				undone = append(undone, e.Path)
			}
		}
		if list, err := t.readList(id); err == nil {
			list.Untold = false
			_ = t.saveList(id, list, false) // the model would then hear it twice
		}
	}
	clear(t.untold)
	return undone, redone
}
