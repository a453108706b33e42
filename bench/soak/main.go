//go:build linux

// Command soak runs 200 mixed clients against the built binary, on loopback,
// while the host pauses and resumes, and then checks that every answer was true.
// A second part kills a private server again and again, under senders that wait for answers.
//
//	soak [-for 30s] BINARY
package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const clients = 200

var failed bool

func main() {
	duration := flag.Duration("for", 30*time.Second, "how long each part runs")
	flag.Parse()
	for _, part := range []func(binary, dir string, duration time.Duration){soak, crashes} {
		dir := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "soak"))))
		part(must(filepath.Abs(flag.Arg(0))), dir, *duration)
		if err := os.RemoveAll(dir); err != nil {
			panic(err)
		}
	}
	if failed {
		os.Exit(1)
	}
}

func soak(binary, dir string, duration time.Duration) {
	fresh := launch(binary, dir)
	startGoroutines := fresh.quit()
	h := launch(binary, dir)
	startDescriptors, startMemory := h.descriptors(), h.megabytes("VmRSS")

	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	var book book
	var running sync.WaitGroup
	running.Go(func() { h.pauseNowAndThen(ctx) })
	running.Go(func() { h.callTools(ctx) })
	for n := range clients {
		running.Go(func() { (&sender{Client: h.client(), book: &book, number: n, port: h.port}).run(ctx) })
	}
	running.Wait()
	arrivals := h.drain()
	book.check(arrivals)
	expect(h.answered.Load() > 0 && h.wrong.Load() == 0, "%d tool calls were answered, %d of them wrongly", h.answered.Load(), h.wrong.Load())

	time.Sleep(6 * time.Second) // sockets close, and the server returns memory
	delivered := 0
	for _, prompt := range arrivals {
		if prompt.Meta["file_path"] != "" {
			delivered++
		}
	}
	expect(files(dir, "attachments") == delivered && files(dir, "uploads") == 0, "%d files are stored for %d delivered, and %d are partial", files(dir, "attachments"), delivered, files(dir, "uploads"))
	expect(h.descriptors() <= startDescriptors+2, "descriptors went from %d to %d (two more are locks, of the uploads and the history)", startDescriptors, h.descriptors())
	expect(h.megabytes("RssAnon") < 16, "memory went from %.0f MB over %.0f MB to %.0f MB", startMemory, h.megabytes("VmHWM"), h.megabytes("VmRSS"))
	goroutines := h.quit()
	expect(goroutines == startGoroutines, "goroutines went from %d to %d", startGoroutines, goroutines)

	killed := launch(binary, dir)
	stream, _ := (&sender{Client: killed.client()}).beginUpload(context.Background(), "half")
	defer stream.Close()
	_ = killed.process.Process.Kill()
	_ = killed.process.Wait()
	left := files(dir, "uploads")
	launch(binary, dir).quit()
	expect(left == 1 && files(dir, "uploads") == 0 && files(dir, "attachments") == delivered, "SIGKILL in mid-upload left %d partial file, and the next server %d", left, files(dir, "uploads"))
}

func files(dir, folder string) (count int) {
	_ = filepath.WalkDir(filepath.Join(dir, ".aiui-cache", folder), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			count++
		}
		return err
	})
	return count
}

func expect(ok bool, format string, args ...any) {
	verdict := "ok  "
	if !ok {
		verdict, failed = "FAIL", true
	}
	fmt.Println(verdict, fmt.Sprintf(format, args...))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
