package turns

import (
	"slices"
	"strings"
)

// ending is how a turn ended.
type ending struct {
	event   Event
	tasks   []string
	company company
}

// doubt is a claim that may still have been queued when its turn ended. It was
// not if the host then falls idle.
type doubt struct {
	claim
	ending ending
}

func (s *session) stop(event Event) (outcomes []Outcome) {
	t := &s.turn
	if event.Continued && event.Turn != "" && event.Kind == Stopped && hasWords(event.Message) && event.Message != t.message {
		for _, prompt := range t.answered {
			if !prompt.FromPage || t.company.besides(prompt.Sender) == "" {
				outcomes = append(outcomes, Outcome{prompt.ID, Answer, event.Message})
			}
		}
	}
	s.noteRunning(event.Running)
	end, claims := ending{event, t.tasks, t.company}, t.claims
	s.closeTurn()
	t.message = event.Message
	for _, claim := range claims {
		if claim.maybeQueued {
			s.doubts = append(s.doubts, doubt{claim, end})
		} else {
			outcomes = append(outcomes, s.conclude(claim, end)...)
		}
	}
	return outcomes
}

// conclude decides what the end of a turn means for a prompt that it held.
func (s *session) conclude(c claim, end ending) []Outcome {
	id, message, others := c.prompt.ID, end.event.Message, end.company.besides(c.prompt.Sender)
	tasks := slices.Concat(c.tasks, end.tasks)
	switch {
	case end.event.Kind == Failed:
		return []Outcome{{id, NoAnswer, causeAPIError + message}}
	case c.prompt.FromPage && c.fetched:
		return []Outcome{{id, NoAnswer, causeInbox}}
	case c.barred != "":
		return []Outcome{{id, NoAnswer, c.barred}}
	case c.prompt.FromPage && others != "":
		return []Outcome{{id, NoAnswer, others}}
	case len(tasks) > 0 && c.stop:
		return []Outcome{s.stopWork(c.prompt, tasks)}
	case len(tasks) > 0:
		return s.startJob(c, tasks, end.event)
	case !hasWords(message):
		return []Outcome{{id, NoAnswer, causeNoWords}}
	}
	s.turn.answered = append(s.turn.answered, c.prompt)
	return []Outcome{{id, Answer, message}}
}

// confirmDoubts takes it that the last turn did hold the prompts that joined it.
func (s *session) confirmDoubts() (outcomes []Outcome) {
	for _, doubt := range s.doubts {
		outcomes = append(outcomes, s.conclude(doubt.claim, doubt.ending)...)
	}
	if len(s.doubts) > 0 {
		s.queued = slices.DeleteFunc(s.queued, func(in input) bool { return in.sender != nobody })
	}
	s.doubts = nil
	return outcomes
}

func (s *session) barDoubts() {
	for i := range s.doubts {
		s.doubts[i].barred = causeUnproven
	}
}

// idle takes the news that the host has no turn running, and none queued.
func (s *session) idle() []Outcome {
	s.queued, s.haltQueued = nil, false
	return slices.Concat(s.abandon(causeInterrupted), s.confirmDoubts(), s.endVanishedJobs())
}

func (s *session) undecided() bool {
	vanished := slices.ContainsFunc(s.jobs, func(j job) bool { return j.vanished })
	return len(s.doubts) > 0 || !s.turn.open && (vanished || len(s.queued) > 0 && !s.hostAsked)
}

// abandon closes a turn whose stop was never reported.
func (s *session) abandon(cause string) (outcomes []Outcome) {
	for _, claim := range s.turn.claims {
		outcomes = append(outcomes, Outcome{claim.prompt.ID, NoAnswer, cause})
	}
	s.closeTurn()
	return outcomes
}

func hasWords(message string) bool { return strings.TrimSpace(message) != "" }
