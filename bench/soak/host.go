//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const lastPrompt = "the end"

// host is a server process, with this program in Claude Code's seat.
type host struct {
	process *exec.Cmd
	stdin   io.Writer
	stderr  string
	port    int

	paused          sync.Mutex
	arrivals        chan []domain.Prompt
	answered, wrong atomic.Int64
}

func launch(binary, dir string) *host {
	h := &host{process: exec.Command(binary, "mcp", "--port", "0"), arrivals: make(chan []domain.Prompt, 1)}
	stderr := must(os.CreateTemp(dir, "stderr"))
	defer stderr.Close()
	h.process.Dir, h.process.Env, h.process.Stderr, h.stderr = dir, []string{"AIUI_CACHE=" + dir}, stderr, stderr.Name()
	h.stdin = must(h.process.StdinPipe())
	stdout := bufio.NewReader(must(h.process.StdoutPipe()))
	if err := h.process.Start(); err != nil {
		panic(err)
	}
	fmt.Fprintln(h.stdin, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`)
	must(stdout.ReadBytes('\n'))
	fmt.Fprintln(h.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	var entry domain.ServerInfo
	_ = json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "mcp", fmt.Sprint(h.process.Process.Pid, ".json")))), &entry)
	h.port = entry.Port
	go h.read(stdout)
	time.Sleep(300 * time.Millisecond) // start-up ends
	return h
}

func (h *host) client() *client.Client { return client.New(fmt.Sprint("http://127.0.0.1:", h.port)) }

func (h *host) read(stdout *bufio.Reader) {
	var arrivals []domain.Prompt
	for {
		h.paused.Lock()
		h.paused.Unlock() //nolint:staticcheck // it only waits for a pause to end
		data, err := stdout.ReadBytes('\n')
		if err != nil {
			return
		}
		var line struct {
			ID     int
			Params domain.Prompt
			Result struct {
				Content []struct{ Text string }
				IsError bool
			}
		}
		switch err := json.Unmarshal(data, &line); {
		case err != nil:
			panic(fmt.Sprintf("stdout has %.200q", data))
		case line.Params.Content == lastPrompt:
			h.arrivals <- arrivals
		case line.Params.Content != "":
			arrivals = append(arrivals, line.Params)
		case len(line.Result.Content) > 0 && !line.Result.IsError:
			if h.answered.Add(1); line.Result.Content[0].Text != fmt.Sprintf(`{"n":%d}`, line.ID) {
				h.wrong.Add(1)
			}
		}
	}
}

// pauseNowAndThen stops reading, sometimes for longer than the server waits.
func (h *host) pauseNowAndThen(ctx context.Context) {
	for turn := 0; pause(ctx, 3*time.Second); turn++ {
		h.paused.Lock()
		pause(ctx, []time.Duration{6500 * time.Millisecond, 500 * time.Millisecond}[turn%2])
		h.paused.Unlock()
	}
}

func (h *host) callTools(ctx context.Context) {
	for id := 1; pause(ctx, 5*time.Millisecond); id++ {
		fmt.Fprintf(h.stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"page%d__echo","arguments":{"n":%[1]d}}}`+"\n", id, id*roles%clients+pageRole)
	}
}

// drain returns the prompts that arrived, in order.
func (h *host) drain() []domain.Prompt {
	must(h.client().Send(context.Background(), client.Prompt{Text: lastPrompt}))
	return <-h.arrivals
}

func (h *host) descriptors() int {
	return len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", h.process.Process.Pid))))
}

func (h *host) megabytes(field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", h.process.Process.Pid)))), field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// quit ends the server with SIGQUIT, and counts the goroutines that it lists and that are not the runtime's.
func (h *host) quit() (goroutines int) {
	_ = h.process.Process.Signal(syscall.SIGQUIT)
	_ = h.process.Wait()
	for _, creator := range regexp.MustCompile(`(?m)^created by (\S+)`).FindAllStringSubmatch(string(must(os.ReadFile(h.stderr))), -1) {
		if !strings.HasPrefix(creator[1], "runtime.") {
			goroutines++
		}
	}
	return goroutines
}

func pause(ctx context.Context, duration time.Duration) (goOn bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
