package turns

import "slices"

// job is a prompt whose turn has ended, and that waits for the background work which the turn began.
//
// Work is tied to a prompt only by the tool call that began it. A stop's list of
// running tasks cannot do that: it has older work too, and lacks work whose
// notification is just about to come.
type job struct {
	prompt string
	tasks  []string
	// note is the last message of the prompt's turn.
	note string
	// vanished is set if none of the tasks was running at the latest stop.
	vanished bool
	// turnsSince is set once another turn has begun.
	turnsSince bool
}

func (s *session) startJob(prompt string, tasks []string, stop Event) (outcomes []Outcome) {
	waiting := job{prompt: prompt, tasks: tasks, vanished: noneRunning(tasks, stop.Running)}
	if hasWords(stop.Message) {
		waiting.note = stop.Message
		outcomes = []Outcome{{prompt, Note, waiting.note}}
	}
	s.jobs = append(s.jobs, waiting)
	return outcomes
}

// endTask takes the end of a task. If that began the current turn, the prompts
// that waited for it are that turn's. In anyone else's turn they get no message.
func (s *session) endTask(task string, beganTurn bool) {
	s.turn.tasks = without(s.turn.tasks, task)
	for i := range s.turn.claims {
		s.turn.claims[i].tasks = without(s.turn.claims[i].tasks, task)
	}
	var stillWaiting []job
	for _, j := range s.jobs {
		waited := slices.Contains(j.tasks, task)
		j.tasks = without(j.tasks, task)
		switch {
		case waited && beganTurn:
			s.turn.claims = append(s.turn.claims, claim{prompt: j.prompt, tasks: j.tasks})
		case len(j.tasks) == 0:
			s.turn.claims = append(s.turn.claims, claim{prompt: j.prompt, barred: causeWorkEnded})
		default:
			stillWaiting = append(stillWaiting, j)
		}
	}
	s.jobs = stillWaiting
}

func (s *session) noteRunning(running *[]string) {
	for i := range s.jobs {
		s.jobs[i].vanished = noneRunning(s.jobs[i].tasks, running)
	}
}

func noneRunning(tasks []string, running *[]string) bool {
	return running != nil && !slices.ContainsFunc(tasks, func(task string) bool { return slices.Contains(*running, task) })
}

// endVanishedJobs ends the jobs whose work is over with no notification, as when
// the model has read its output already. The note was then the last word, unless
// a turn has followed whose notification may have been lost.
func (s *session) endVanishedJobs() (outcomes []Outcome) {
	for _, j := range s.jobs {
		switch {
		case !j.vanished:
		case j.note != "" && !j.turnsSince:
			outcomes = append(outcomes, Outcome{j.prompt, Answer, j.note})
		default:
			outcomes = append(outcomes, Outcome{j.prompt, NoAnswer, causeWorkEnded})
		}
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return j.vanished })
	return outcomes
}
