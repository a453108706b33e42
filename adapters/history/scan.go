package history

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// scan is one search through the segments. It goes back from the newest until it
// has found the lines that open its entries, and then forward again for what happened to them.
type scan struct {
	dir    string
	names  []string // oldest first
	buffer bytes.Buffer
}

// read returns a segment, which is valid until the next call. One that has just been pruned is empty.
func (s *scan) read(index int) ([]byte, error) {
	file, err := os.Open(filepath.Join(s.dir, s.names[index]))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s.buffer.Reset()
	_, err = s.buffer.ReadFrom(file)
	return s.buffer.Bytes(), err
}

func (s *scan) find(id string) ([]domain.HistoryEntry, error) {
	opening := slices.Concat([]byte(`{"id":`), encode(id), []byte(`,"at":`))
	for index := range slices.Backward(s.names) {
		segment, err := s.read(index)
		if err != nil {
			return nil, err
		}
		if bytes.Contains(segment, opening) {
			return s.replay(index, []domain.HistoryEntry{{ID: id}}, 0)
		}
	}
	return nil, nil
}

func (s *scan) list(query domain.HistoryQuery) ([]domain.HistoryEntry, error) {
	var chosen []domain.HistoryEntry
	oldestUsed := len(s.names)
	for index := range slices.Backward(s.names) {
		segment, err := s.read(index)
		if err != nil {
			return nil, err
		}
		var used bool
		chosen, used = choose(chosen, segment, query)
		if used {
			oldestUsed = index
		} else if len(chosen) >= query.Limit {
			// Two servers' batches can be a moment out of order, so one segment more than needed is read.
			break
		}
	}
	entries, err := s.replay(oldestUsed, chosen, query.EnoughBytes)
	return query.Select(entries), err
}

// choose adds a segment's entries to the newest ones that the query selects, and reports whether there were any.
func choose(chosen []domain.HistoryEntry, segment []byte, query domain.HistoryQuery) (_ []domain.HistoryEntry, used bool) {
	var origin []byte
	if query.Origin != "" {
		origin = encode(query.Origin)
	}
	latest, earliest := "9", ""
	if query.Before != nil {
		latest = query.Before.At.UTC().Format(timeLayout)
	}
	for len(segment) > 0 {
		lineBreak := bytes.LastIndexByte(segment, '\n')
		line := segment[lineBreak+1:]
		segment = segment[:max(lineBreak, 0)]
		if len(chosen) >= max(query.Limit, 1) && earliest == "" {
			earliest = chosen[len(chosen)-1].At.Format(timeLayout)
		}
		_, at := readHead(line)
		if at == nil || string(at) > latest || string(at) < earliest || !bytes.Contains(line, origin) {
			continue
		}
		if entry := applyLine(domain.HistoryEntry{}, line); entry.ID != "" {
			chosen, used, earliest = query.Select(append(chosen, entry)), true, ""
		}
	}
	return chosen, used
}

// replay returns the wanted entries as they are after every line from a segment on. Only their ids
// count. If enoughBytes is set, it lets go of the last ones once those before them hold more than that.
func (s *scan) replay(from int, wanted []domain.HistoryEntry, enoughBytes int) (entries []domain.HistoryEntry, err error) {
	byID := make(map[string]*domain.HistoryEntry, len(wanted))
	for _, entry := range wanted {
		byID[entry.ID] = &domain.HistoryEntry{}
	}
	held := 0
	for index := from; index < len(s.names); index++ {
		segment, err := s.read(index)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(segment) {
			id, _ := readHead(line)
			if entry := byID[string(id)]; entry != nil {
				before := *entry
				*entry = applyLine(before, line)
				held += textBytes(entry, len(before.Replies)) - len(before.Text)
			}
		}
		for enoughBytes > 0 && held > enoughBytes {
			last := wanted[len(wanted)-1].ID
			size := textBytes(byID[last], 0)
			if len(wanted) == 1 || held-size <= enoughBytes {
				break
			}
			held, wanted = held-size, wanted[:len(wanted)-1]
			delete(byID, last)
		}
	}
	for _, entry := range byID {
		if entry.ID != "" {
			entries = append(entries, *entry)
		}
	}
	return entries, nil
}

// textBytes measures an entry's text, and its replies after the first few. The entry may be nil.
func textBytes(entry *domain.HistoryEntry, skippedReplies int) int {
	if entry == nil {
		return 0
	}
	size := len(entry.Text)
	for _, reply := range entry.Replies[min(skippedReplies, len(entry.Replies)):] {
		size += len(reply.Text)
	}
	return size
}
