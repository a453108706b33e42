package watch

import "time"

// maxRemembered bounds the events that --again knows. Past it, the oldest may be sent once more.
const maxRemembered = 10000

// sentEvents remembers what was sent lately, so as to hold back its repeats. An event with a new subject is no repeat.
type sentEvents struct {
	period time.Duration
	until  map[eventID]time.Time
	order  []eventID // oldest first
	// held counts the events that were held back.
	held int64
}

type eventID struct{ key, subjects uint64 }

// holdsBack reports whether an event was sent within the period before now, and counts it if so.
func (s *sentEvents) holdsBack(e *entry, now time.Time) bool {
	if len(s.until) == 0 || !now.Before(s.until[eventID{e.key, e.subjects}]) {
		return false
	}
	s.held++
	return true
}

func (s *sentEvents) remember(lines *batch, now time.Time) {
	if s.until == nil {
		s.until = map[eventID]time.Time{}
	}
	for _, id := range shownEvents(lines) {
		if _, known := s.until[id]; !known {
			s.order = append(s.order, id)
		}
		s.until[id] = now.Add(s.period)
	}
	for len(s.order) > maxRemembered {
		delete(s.until, s.order[0])
		s.order = s.order[1:]
	}
}

// forget lets the events of a batch that did not arrive be sent when they next come.
func (s *sentEvents) forget(lines *batch) {
	for _, id := range shownEvents(lines) {
		if _, known := s.until[id]; known {
			s.until[id] = time.Time{}
		}
	}
}

// shownEvents leaves out what a batch has only counted, which is still new when it comes again.
func shownEvents(lines *batch) (ids []eventID) {
	for _, e := range lines.entries {
		ids = append(ids, eventID{e.key, e.subjects})
		for _, each := range e.listed {
			ids = append(ids, eventID{e.key, each.subjects})
		}
	}
	return ids
}
