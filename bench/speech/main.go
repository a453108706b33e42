// Command speech sends recorded human speech through the built program and a real Whisper
// model, and prints the word error rate and the time for ten seconds of speech. It fails if
// the rate is too high, or if noise gives words. It needs ffmpeg, whisper-cli and pocketsphinx's test data.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
)

func main() {
	model := flag.String("model", "base-q8_0", "tiny, base or small, with or without -q8_0, or the path of a .bin file")
	language := flag.String("language", "auto", "as for the voice command")
	data := flag.String("data", "/usr/share/pocketsphinx/test/data", "the folder of pocketsphinx's test data")
	highest := flag.Float64("max-error-rate", 25, "fail above this `percentage`")
	runs := flag.Int("runs", 3, "how often ten seconds of speech are timed")
	flag.Parse()
	if flag.NArg() < 1 || *runs < 1 {
		fmt.Fprintln(os.Stderr, "usage: speech [flags] PROGRAM [OPTIONS FOR whisper-cli...]")
		os.Exit(2)
	}
	b := bench{program: must(filepath.Abs(flag.Arg(0))), dir: must(os.MkdirTemp("", "speech"))}
	defer os.RemoveAll(b.dir)
	setup := b.command(append([]string{"voice", "--model", modelFile(*model), "--language", *language, "--"}, flag.Args()[1:]...)...)
	setup.Stderr = os.Stderr
	check(setup.Run())

	corpus := readCorpus(*data)
	var errorCount, wordCount int
	b.withServer(func(s server) {
		for _, each := range corpus {
			said, heard := words(each.text), s.say(asBrowser("-i", each.path))
			fmt.Printf("%2d of %2d wrong: %s\n", wordErrors(said, words(heard)), len(said), heard)
			errorCount, wordCount = errorCount+wordErrors(said, words(heard)), wordCount+len(said)
		}
		if heard := s.say(asBrowser("-f", "lavfi", "-i", "anoisesrc=d=4:c=pink:a=0.02:s=1")); heard != "" {
			check(fmt.Errorf("a quiet room was heard as %q", heard))
		}
	})
	rate := 100 * float64(errorCount) / float64(wordCount)
	fmt.Printf("word error rate: %.1f%% (%d in %d words)\n", rate, errorCount, wordCount)
	if rate > *highest {
		check(fmt.Errorf("the word error rate is over %v%%", *highest))
	}
	b.timeTenSeconds(corpus, *runs)
}

// bench runs the program with a folder, and a cache, of its own.
type bench struct{ program, dir string }

func (b bench) command(args ...string) *exec.Cmd {
	command := exec.Command(b.program, args...)
	command.Dir, command.Env = b.dir, append(os.Environ(), "AIUI_CACHE="+b.dir)
	return command
}

func (b bench) timeTenSeconds(corpus []utterance, runs int) {
	speech := asBrowser("-i", corpus[0].path, "-i", corpus[1].path, "-filter_complex", "concat=v=0:a=1", "-t", "10")
	var clock, processor []time.Duration
	for range runs {
		processor = append(processor, b.withServer(func(s server) {
			began := time.Now()
			if s.say(speech) == "" {
				panic("ten seconds of speech gave no words")
			}
			clock = append(clock, time.Since(began))
		}))
	}
	slices.Sort(clock)
	slices.Sort(processor)
	fmt.Printf("ten seconds of speech: %.1f s, and %.1f s of processor time (medians of %d)\n", clock[runs/2].Seconds(), processor[runs/2].Seconds(), runs)
}

// withServer runs a server during use, and returns the processor time that it and its children took.
func (b bench) withServer(use func(server)) (processor time.Duration) {
	serve := b.command("serve", "--port", "0")
	check(serve.Start())
	defer func() {
		check(serve.Process.Signal(os.Interrupt))
		check(serve.Wait())
		processor = serve.ProcessState.UserTime() + serve.ProcessState.SystemTime()
	}()
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if entries := must(registry.New(b.dir).List()); len(entries) > 0 {
			use(server{client.New(fmt.Sprint("http://127.0.0.1:", entries[0].Port))})
			return 0
		}
	}
	panic("the server did not start")
}

type server struct{ *client.Client }

// say sends a recording with no text, and returns the prompt that came of it, or nothing if there was no transcript.
func (s server) say(webm []byte) string {
	ctx := context.Background()
	must(s.Send(ctx, client.Prompt{Files: []client.File{{Type: "audio/webm;codecs=opus", Content: bytes.NewReader(webm)}}}))
	prompt := must(s.History(ctx, 1, ""))[0]
	if prompt.Files[0].Transcript == "" {
		return ""
	}
	return prompt.Text
}

// check panics, so that the server is stopped on the way out.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}
