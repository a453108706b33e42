package turns

import "slices"

// task is background work that has not been seen to end.
type task struct {
	id string
	// sender is the one whose input alone began the work, or else unknownSender.
	sender string
	// fetched is set if that input came by the inbox, into a turn that held more.
	fetched bool
	// turn is the number of the turn that began it.
	turn int
	// owner is the prompt that gets a subagent's steps once that turn has ended.
	owner string
	// stoppedFor is the prompt that the work was begun for, if that has been stopped.
	stoppedFor Prompt
}

// newTask returns a task that the turn begins just now.
func (t *turn) newTask(id string) task {
	if sender := t.lastFetch.senders.only(); sender != unknownSender {
		return task{id: id, sender: sender, fetched: true, turn: t.number}
	}
	return task{id: id, sender: t.senders.only(), turn: t.number}
}

// input returns the task's notification, as it goes into a turn. Work that an inbox turn began may show
// what the user typed, so it counts as the user's. Stopped work stays its sender's, who can then stop that turn too.
func (t task) input() input {
	if t.fetched && t.stoppedFor.ID == "" {
		return input{unknownSender, causeOthersWork}
	}
	return input{t.sender, causeOthersWork}
}

func (m *Machine) noteTask(begun task) {
	m.forgetTask(begun.id)
	m.tasks, m.inBackground = appendBounded(m.tasks, begun, maxTasks), true
}

func (m *Machine) forgetTask(id string) {
	m.tasks = slices.DeleteFunc(m.tasks, func(t task) bool { return t.id == id })
}

// task returns what is known of a task, which is zero if nothing is.
func (m *Machine) task(id string) task {
	if i := slices.IndexFunc(m.tasks, func(t task) bool { return t.id == id }); i >= 0 {
		return m.tasks[i]
	}
	return task{}
}

// noteSubagentsTask gives work that a subagent began to the subagent's own sender.
func (m *Machine) noteSubagentsTask(event Event) {
	if event.Kind != ToolEnded || event.Task == "" {
		return
	}
	begun := m.task(event.Agent)
	if begun.id == "" && m.isInTurn(event) {
		begun = m.turn.newTask(event.Task)
	}
	begun.id = event.Task
	m.noteTask(begun)
}

func (m *Machine) notified(event Event, together bool) {
	if event.Turn == "" { // with no ids, nothing ties the work to a turn
		m.typed(true)
		return
	}
	t, task := &m.turn, m.task(event.Task)
	if task.id == "" { // a command that went on after its turn was aborted is known by its tool's id alone
		task = m.task(event.ToolUse)
		m.forgetTask(event.ToolUse)
	}
	t.senders = t.senders.with(task.input())
	if task.sender != t.lastFetch.latest.Sender {
		t.lastFetch = fetch{}
	}
	beganTurn := together && !t.private
	if beganTurn && len(t.members) == 0 && task.stoppedFor.ID != "" {
		t.admit(member{prompt: task.stoppedFor, withheld: causeHalted, stop: true})
	}
	if beganTurn {
		m.resumeJobs(event.Task)
	}
	if !event.TaskGoesOn {
		m.endTask(event.Task)
	}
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

// PendingNote returns the note of a prompt whose background work still runs, or "".
func (m *Machine) PendingNote(prompt string) string {
	if i := m.indexOfJob(prompt); i >= 0 {
		return m.jobs[i].note
	}
	return ""
}

func (m *Machine) indexOfJob(prompt string) int {
	return slices.IndexFunc(m.jobs, func(j job) bool { return j.prompt.ID == prompt })
}

func (m *Machine) startJob(held member, tasks []string, stop Event) Outcome {
	waiting := job{prompt: held.prompt, fetched: held.fetched, tasks: tasks, vanished: noneRunning(tasks, stop.Running)}
	if hasWords(stop.Message) {
		waiting.note = stop.Message
	}
	m.jobs = append(m.jobs, waiting)
	return Outcome{held.prompt.ID, Note, waiting.note}
}

// resumeJobs gives the current turn, which a task's notification began, the prompts that waited for that task.
func (m *Machine) resumeJobs(task string) {
	m.jobs = slices.DeleteFunc(m.jobs, func(j job) bool {
		waited := slices.Contains(j.tasks, task)
		if waited {
			m.turn.admit(member{prompt: j.prompt, fetched: j.fetched, tasks: j.tasks})
		}
		return waited
	})
}

// endTask takes the end of a task. A prompt whose last task ends in anyone else's turn gets no message.
func (m *Machine) endTask(task string) {
	without := func(tasks []string) []string {
		return slices.DeleteFunc(tasks, func(other string) bool { return other == task })
	}
	m.forgetTask(task)
	m.turn.tasks = without(m.turn.tasks)
	for i := range m.turn.members {
		m.turn.members[i].tasks = without(m.turn.members[i].tasks)
	}
	for i := range m.jobs {
		m.jobs[i].tasks = without(m.jobs[i].tasks)
		if len(m.jobs[i].tasks) == 0 {
			m.turn.members = append(m.turn.members, member{prompt: m.jobs[i].prompt, withheld: causeWorkEnded})
		}
	}
	m.jobs = slices.DeleteFunc(m.jobs, func(j job) bool { return len(j.tasks) == 0 })
}

func (m *Machine) noteRunning(running *[]string) {
	if running != nil {
		m.inBackground = len(*running) > 0
	}
	for i := range m.jobs {
		m.jobs[i].vanished = noneRunning(m.jobs[i].tasks, running)
	}
}

func noneRunning(tasks []string, running *[]string) bool {
	return running != nil && !slices.ContainsFunc(tasks, func(task string) bool { return slices.Contains(*running, task) })
}

func (m *Machine) hasVanishedJob() bool {
	return slices.ContainsFunc(m.jobs, func(j job) bool { return j.vanished })
}

// endVanishedJobs ends the jobs whose work is over with no notification, as when
// the model has read its output already. The note was then the last word, unless
// a turn has followed whose notification may have been lost.
func (m *Machine) endVanishedJobs() (outcomes []Outcome) {
	for _, j := range m.jobs {
		switch {
		case !j.vanished:
		case j.note != "" && !j.turnsSince:
			outcomes = append(outcomes, Outcome{j.prompt.ID, Answer, j.note})
		default:
			outcomes = append(outcomes, Outcome{j.prompt.ID, NoAnswer, causeWorkEnded})
		}
	}
	m.jobs = slices.DeleteFunc(m.jobs, func(j job) bool { return j.vanished })
	return outcomes
}
