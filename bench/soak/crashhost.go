//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// answerTo is what the scripted model says to a prompt.
func answerTo(text string) string { return "answer to " + text }

// turnHost plays Claude Code for one run of a private server. It gives each prompt a
// turn, with typed turns in between, and loses some of their hook events.
type turnHost struct {
	process *exec.Cmd
	stdin   io.Writer
	random  *rand.Rand
	queue   chan domain.Prompt
	results chan struct{} // one for each answered call; closed with stdout
	running sync.WaitGroup

	// arrivals is complete once kill has returned.
	arrivals []domain.Prompt
}

// launchTurnHost starts a server, and has the model first answer the prompts that the last run left open.
func launchTurnHost(binary, dir string, port int, seed uint64, leftOpen []domain.Prompt) *turnHost {
	h := &turnHost{
		process: exec.Command(binary, "mcp", "--private", "--port", fmt.Sprint(port)),
		random:  rand.New(rand.NewPCG(2, seed)), queue: make(chan domain.Prompt, 1<<16), results: make(chan struct{}, 1),
	}
	h.process.Dir, h.process.Env = dir, []string{"AIUI_CACHE=" + dir}
	h.stdin = must(h.process.StdinPipe())
	stdout := bufio.NewReader(must(h.process.StdoutPipe()))
	if err := h.process.Start(); err != nil {
		panic(err)
	}
	h.running.Go(func() { h.read(stdout) })
	h.call("initialize", map[string]any{"protocolVersion": "2025-11-25"})
	fmt.Fprintln(h.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	h.running.Go(func() {
		for _, prompt := range leftOpen {
			h.tool("reply", map[string]string{"prompt_id": prompt.Meta["prompt_id"], "text": answerTo(prompt.Content)})
		}
		for prompt := range h.queue {
			h.playTurn(prompt)
		}
	})
	return h
}

func (h *turnHost) read(stdout *bufio.Reader) {
	defer close(h.results)
	defer close(h.queue)
	for {
		data, err := stdout.ReadBytes('\n')
		if err != nil {
			return
		}
		var line struct {
			ID     int
			Params domain.Prompt
		}
		if err := json.Unmarshal(data, &line); err != nil {
			panic(fmt.Sprintf("stdout has %.200q", data))
		}
		if line.ID != 0 {
			h.results <- struct{}{}
		} else if line.Params.Content != "" {
			h.arrivals = append(h.arrivals, line.Params)
			h.queue <- line.Params
		}
	}
}

// call returns once the server has answered, or is dead.
func (h *turnHost) call(method string, params any) (answered bool) {
	fmt.Fprintf(h.stdin, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, must(json.Marshal(params)))
	_, answered = <-h.results
	return answered
}

func (h *turnHost) tool(name string, arguments map[string]string) {
	h.call("tools/call", map[string]any{"name": name, "arguments": arguments})
}

func (h *turnHost) playTurn(prompt domain.Prompt) {
	id := prompt.Meta["prompt_id"]
	h.turn(id, `<channel source="aiui" prompt_id="`+id+`">…</channel>`, answerTo(prompt.Content))
	if h.random.IntN(4) == 0 {
		h.turn("after-"+id, "typed in the terminal", "private")
	}
}

func (h *turnHost) turn(id, submitted, lastMessage string) {
	const pastBatchWindow = 260 * time.Millisecond
	for _, event := range []map[string]string{
		{"hook_event_name": "UserPromptSubmit", "prompt": submitted},
		{"hook_event_name": "Stop", "last_assistant_message": lastMessage},
	} {
		event["session_id"], event["prompt_id"] = "s", id
		if h.random.IntN(200) > 0 {
			h.tool("hook", event)
		} else if h.call("ping", struct{}{}) {
			time.Sleep(pastBatchWindow)
		}
	}
}

// kill sends SIGKILL, and returns when.
func (h *turnHost) kill() time.Time {
	at := time.Now()
	_ = h.process.Process.Kill()
	h.running.Wait()
	_ = h.process.Wait()
	return at
}
