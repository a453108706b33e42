package history

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// scan is one search through the segments. It goes back from the newest until it
// has found the lines that open its entries, and then forward again for what happened to them.
type scan struct {
	segments []segment // in the order of writing, and the private ones last
	spans    *spanCache
	buffer   bytes.Buffer
}

// read returns a segment, which is valid until the next call. One that has just been pruned is empty.
func (s *scan) read(index int) ([]byte, error) {
	file, err := os.Open(s.segments[index].path)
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

// readMentioning is like read, but gives nothing for a segment that is known to have none of the ids with these checksums.
// Without that, each page of a long list would read all the segments that are newer than it.
func (s *scan) readMentioning(index int, checksums map[uint32]bool) ([]byte, error) {
	if known, isKnown := s.spans.get(s.segments[index]); isKnown && !known.mayMention(checksums) {
		return nil, nil
	}
	return s.read(index)
}

// opening returns the index of the segment that opens an entry. If there is none, that is past the last.
func (s *scan) opening(id string) (int, error) {
	opening := slices.Concat([]byte(`{"id":`), encode(id), []byte(`,"at":`))
	checksums := checksumsOf(id)
	for index := range slices.Backward(s.segments) {
		if content, err := s.readMentioning(index, checksums); err != nil || bytes.Contains(content, opening) {
			return index, err
		}
	}
	return len(s.segments), nil
}

func (s *scan) find(id string) ([]domain.HistoryEntry, error) {
	from, err := s.opening(id)
	if err != nil {
		return nil, err
	}
	return s.replay(from, []string{id}, 0)
}

// diffs adds an entry's hunks to byPath.
func (s *scan) diffs(id string, byPath map[string]string) error {
	index, err := s.opening(id)
	for ; err == nil && index < len(s.segments); index++ {
		var content []byte
		content, err = s.read(index)
		for line := range bytes.Lines(content) {
			var r diffRecord
			if own, _ := readHead(line); string(own) == id && isDiff(line, own) && json.Unmarshal(line, &r) == nil {
				byPath[r.Path] = domain.WorkChange{Diff: r.Diff, Whole: r.Whole}.AddDiff(byPath[r.Path])
			}
		}
	}
	return err
}

// candidate is an entry that a list may hold: its id and time, and the segment that opens it.
type candidate struct {
	id, at  string
	segment int
}

func (c candidate) compare(other candidate) int { // newest first
	return cmp.Or(cmp.Compare(other.at, c.at), cmp.Compare(other.id, c.id))
}

func (s *scan) list(query domain.HistoryQuery) ([]domain.HistoryEntry, error) {
	if query.Limit <= 0 {
		return nil, nil
	}
	before := candidate{at: "9"}
	if query.Before != nil {
		before = candidate{id: query.Before.ID, at: query.Before.At.UTC().Format(timeLayout)}
	}
	var chosen []candidate
	for index := range slices.Backward(s.segments) {
		earliest := "0"
		if len(chosen) == query.Limit {
			earliest = chosen[len(chosen)-1].at
		}
		known, isKnown := s.spans.get(s.segments[index])
		if isKnown && (known.latest < earliest || known.earliest > before.at) {
			continue
		}
		content, err := s.read(index)
		if err != nil {
			return nil, err
		}
		if !isKnown {
			s.spans.put(spanOf(s.segments[index], content))
		}
		chosen = append(chosen, candidates(content, index, query.Origin, before, earliest, query.Limit)...)
		slices.SortFunc(chosen, candidate.compare)
		chosen = chosen[:min(len(chosen), query.Limit)]
	}
	from, ids := len(s.segments), make([]string, len(chosen))
	for i, each := range chosen {
		from, ids[i] = min(from, each.segment), each.id
	}
	entries, err := s.replay(from, ids, query.EnoughBytes)
	return query.Select(entries), err
}

// candidates returns the newest entries that a segment opens between two times, up to limit. With an origin, they are that one's.
func candidates(content []byte, index int, origin string, before candidate, earliest string, limit int) (found []candidate) {
	var originField []byte
	if origin != "" {
		originField = append([]byte(`"origin":`), encode(origin)...) // in a text, the quotes would be escaped
	}
	lines := map[candidate][]byte{}
	for line := range bytes.Lines(content) {
		id, at := readHead(line)
		if at == nil || string(at) < earliest || !bytes.Contains(line, originField) {
			continue
		}
		if each := (candidate{string(id), string(at), index}); before.compare(each) < 0 {
			lines[each] = line
		}
	}
	for _, each := range slices.SortedFunc(maps.Keys(lines), candidate.compare) {
		if len(found) < limit && applyLine(domain.HistoryEntry{}, lines[each]).ID == each.id { // a torn line opens nothing
			found = append(found, each)
		}
	}
	return found
}

// replay returns the wanted entries as they are after every line from a segment on.
// If enoughBytes is set, it lets go of the last ones once those before them hold more than that.
func (s *scan) replay(from int, wanted []string, enoughBytes int) (entries []domain.HistoryEntry, err error) {
	byID := make(map[string]*domain.HistoryEntry, len(wanted))
	for _, id := range wanted {
		byID[id] = &domain.HistoryEntry{}
	}
	held, checksums := 0, checksumsOf(wanted...)
	for index := from; index < len(s.segments); index++ {
		segment, err := s.readMentioning(index, checksums)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(segment) {
			id, _ := readHead(line)
			if entry := byID[string(id)]; entry != nil && !isDiff(line, id) {
				before := *entry
				*entry = applyLine(before, line)
				held += textBytes(entry, len(before.Replies)) - len(before.Text)
			}
		}
		for enoughBytes > 0 && held > enoughBytes {
			last := wanted[len(wanted)-1]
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
