package turns

import (
	"slices"
)

// task is background work that has not been seen to end.
type task struct {
	id string
	// sender is the one whose input alone began the work, or nobody.
	sender string
	// fetched is set if that input came by the inbox, into a turn that held more.
	fetched bool
	// turn is the number of the turn that began it. Once that has ended, a subagent's steps are the heir's.
	turn int
	heir string
	// stoppedFor is the prompt that it was begun for, if that has been stopped.
	stoppedFor Prompt
}

// begin returns a task that the turn begins just now.
func (t *turn) begin(id string) task {
	if sender := t.handOver.company.sole(); sender != nobody {
		return task{id: id, sender: sender, fetched: true, turn: t.number}
	}
	return task{id: id, sender: t.company.sole(), turn: t.number}
}

// input is the task's notification, as it goes into a turn. A turn that stopped work begins is its sender's to stop.
func (t task) input() input {
	if t.fetched && t.stoppedFor.ID == "" {
		return input{nobody, causeOthersWork}
	}
	return input{t.sender, causeOthersWork}
}

func (s *session) noteTask(begun task) {
	s.forgetTask(begun.id)
	s.tasks = append(s.tasks[max(0, len(s.tasks)-maxTasks+1):], begun)
}

func (s *session) forgetTask(id string) {
	s.tasks = slices.DeleteFunc(s.tasks, func(t task) bool { return t.id == id })
}

// task returns what is known of a task, which is zero if nothing is.
func (s *session) task(id string) task {
	if i := slices.IndexFunc(s.tasks, func(t task) bool { return t.id == id }); i >= 0 {
		return s.tasks[i]
	}
	return task{}
}

// noteSubagentsTask gives work that a subagent began to the subagent's own sender.
func (s *session) noteSubagentsTask(event Event) {
	if event.Kind != ToolEnded || event.Task == "" {
		return
	}
	begun := s.task(event.Agent)
	if begun.id == "" && s.isInTurn(event) {
		begun = s.turn.begin(event.Task)
	}
	begun.id = event.Task
	s.noteTask(begun)
}

// job is a prompt whose turn has ended, and that waits for the background work which the turn began.
//
// Work is tied to a prompt only by the tool call that began it. A stop's list of
// running tasks cannot do that: it has older work too, and lacks work whose
// notification is just about to come.
type job struct {
	prompt  Prompt
	fetched bool
	tasks   []string
	// note is the last message of the prompt's turn.
	note string
	// vanished is set if none of the tasks was running at the latest stop.
	vanished bool
	// turnsSince is set once another turn has begun.
	turnsSince bool
}

func (s *session) startJob(c claim, tasks []string, stop Event) []Outcome {
	waiting := job{prompt: c.prompt, fetched: c.fetched, tasks: tasks, vanished: noneRunning(tasks, stop.Running)}
	if hasWords(stop.Message) {
		waiting.note = stop.Message
	}
	s.jobs = append(s.jobs, waiting)
	return []Outcome{{c.prompt.ID, Note, waiting.note}}
}

// resumeJobs gives the current turn, which a task's notification began, the prompts that waited for that task.
func (s *session) resumeJobs(task string) {
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool {
		waited := slices.Contains(j.tasks, task)
		if waited {
			s.turn.admit(claim{prompt: j.prompt, fetched: j.fetched, tasks: j.tasks})
		}
		return waited
	})
}

// endTask takes the end of a task. A prompt whose last task ends in anyone else's turn gets no message.
func (s *session) endTask(task string) {
	s.forgetTask(task)
	s.turn.tasks = without(s.turn.tasks, task)
	for i := range s.turn.claims {
		s.turn.claims[i].tasks = without(s.turn.claims[i].tasks, task)
	}
	for i := range s.jobs {
		s.jobs[i].tasks = without(s.jobs[i].tasks, task)
		if len(s.jobs[i].tasks) == 0 {
			s.turn.claims = append(s.turn.claims, claim{prompt: s.jobs[i].prompt, barred: causeWorkEnded})
		}
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return len(j.tasks) == 0 })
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
			outcomes = append(outcomes, Outcome{j.prompt.ID, Answer, j.note})
		default:
			outcomes = append(outcomes, Outcome{j.prompt.ID, NoAnswer, causeWorkEnded})
		}
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return j.vanished })
	return outcomes
}
