//go:build unix

package main

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// startHearing returns a server in the middle of a dictation, and a pipe that its recogniser's child holds open.
func (u user) startHearing(name string) (*channel, *os.File) {
	pipe := filepath.Join(u.home, name)
	check.OK(u.t, syscall.Mkfifo(pipe, 0o600))
	u.install(name, fmt.Sprintf(`'%s' 60 >'%s' & wait`, check.Needs(u.t, "sleep"), pipe))
	c := u.start("--transcribe", name)
	sound := check.Must(os.Open("../../adapters/ffmpeg/whisper/sample.webm"))
	go func() {
		if response, err := http.Post(fmt.Sprint("http://127.0.0.1:", c.info.Port, "/transcribe"), "audio/webm", sound); err == nil {
			response.Body.Close()
		}
	}()
	child := check.Must(os.Open(pipe))
	u.t.Cleanup(func() { child.Close() })
	return c, child
}

// recordings counts the files under the home folder that hold sound.
func (u user) recordings() (count int) {
	_ = filepath.WalkDir(u.home, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".wav") || strings.HasSuffix(path, ".webm") {
			count++
		}
		return nil
	})
	return count
}

func TestKilledServerLeavesNoRecogniserAndNoRecording(t *testing.T) {
	u := newUser(t).withFFmpeg()
	u = u.with("TMPDIR=" + u.in("tmp").dir)
	killed, child := u.startHearing("first")
	live, _ := u.startHearing("second")
	check.Same(t, u.recordings(), 4)

	check.OK(t, killed.Process.Kill())
	killed.exitCode()
	defer time.AfterFunc(20*time.Second, func() { t.Error("the recogniser's child, or its files, outlived the server") }).Stop()
	check.Must(io.ReadAll(child))

	next := u.start()
	for u.recordings() > 2 && !t.Failed() { // the temporary folder is cleared in the background
		time.Sleep(10 * time.Millisecond)
	}
	next.stop()
	check.Same(t, u.recordings(), 2)
	live.stop()
}
