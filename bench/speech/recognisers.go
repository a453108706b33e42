package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
)

// hearing is what a recogniser made of a clip, and how long that took.
type hearing struct {
	text             string
	clock, processor time.Duration
}

// bench runs the program with a folder, and a cache, of its own.
type bench struct{ program, model, dir string }

func (b bench) command(args ...string) *exec.Cmd {
	command := exec.Command(b.program, args...)
	command.Dir, command.Env = b.dir, append(os.Environ(), "AIUI_CACHE="+b.dir)
	return command
}

// setUp runs the voice command, and returns how long it took.
func (b bench) setUp(language string, options []string) time.Duration {
	voice := b.command(append([]string{"voice", "--model", b.model, "--language", language, "--"}, options...)...)
	voice.Stderr = os.Stderr
	began := time.Now()
	check(voice.Run())
	return time.Since(began)
}

// byWhisper runs whisper-cli with its own defaults, whose language is English. Decoding the clip is not counted.
func (b bench) byWhisper(webm []byte) hearing {
	wav := filepath.Join(b.dir, "clip.wav")
	ffmpeg(webm, "-i", "pipe:", "-ar", "16000", wav)
	whisper, began := exec.Command("whisper-cli", "--model", b.model, wav), time.Now()
	output := string(must(whisper.Output()))
	text := regexp.MustCompile(`\[.*?\]`).ReplaceAllString(output, "") // timestamps, and labels of sounds
	return hearing{strings.Join(strings.Fields(text), " "), time.Since(began), processorTime(whisper)}
}

// byServer sends a clip to a new server, as a prompt with no text. The processor time is that of the server's
// whole life, with ffmpeg and whisper-cli, and the clock runs from the upload to its answer.
func (b bench) byServer(webm []byte) (heard hearing) {
	serve := b.command("serve", "--port", "0")
	check(serve.Start())
	defer func() {
		check(serve.Process.Signal(os.Interrupt))
		check(serve.Wait())
		heard.processor = processorTime(serve)
	}()
	ctx, server, began := context.Background(), b.findServer(), time.Now()
	must(server.Send(ctx, client.Prompt{Files: []client.File{{Type: "audio/webm;codecs=opus", Content: bytes.NewReader(webm)}}}))
	heard.clock = time.Since(began)
	heard.text = must(server.History(ctx, 1, ""))[0].Files[0].Transcript
	return heard
}

func (b bench) findServer() *client.Client {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if entries := must(registry.New(b.dir).List()); len(entries) > 0 {
			return client.New(fmt.Sprint("http://127.0.0.1:", entries[0].Port))
		}
	}
	panic("the server did not start")
}

func processorTime(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}
