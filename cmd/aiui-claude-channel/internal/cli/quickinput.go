package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// maxStdinBytes holds the longest prompt in UTF-16.
	maxStdinBytes = 64<<20 + 2
	// A server answers within 5 s, but may first have a huge image to scale.
	textTimeout   = 10 * time.Second
	uploadTimeout = time.Minute
)

func promptText(message string, given bool, upload *upload) (text string, err error) {
	switch {
	case message == "-" && upload.usesStdin:
		return "", usageError{errors.New("stdin cannot be both the message and an attachment")}
	case given && message != "-":
		text = message
	case upload.usesStdin:
	case !given && terminal.Is(os.Stdin):
		text, err = terminal.Ask("Prompt: ")
	default:
		text, err = readStdin()
	}
	switch {
	case err != nil:
		return "", err
	case !utf8.ValidString(text):
		return "", errors.New("the prompt is not valid UTF-8")
	case strings.TrimSpace(text) != "":
		return text, nil
	case len(upload.files) == 0:
		return "", errors.New("the prompt is empty; give it with -m, or on stdin")
	}
	return "", nil
}

func readStdin() (string, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxStdinBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading stdin: %w", err)
	}
	if len(data) > maxStdinBytes {
		return "", errors.New("stdin is over the limit of 32 MiB for a prompt's text; send it as a file with --attach -")
	}
	text, err := domain.DecodeText(data, "")
	if err != nil {
		return "", fmt.Errorf("stdin: %w; give UTF-8, or UTF-16 with a byte-order mark, or send it as a file with --attach -", err)
	}
	return string(text), nil
}

// upload is the files of one prompt.
type upload struct {
	files     []*os.File
	usesStdin bool
	progress  terminal.Progress
}

// openUpload opens every file first, so that a wrong name sends nothing.
func openUpload(paths []string) (*upload, error) {
	u := &upload{}
	for _, path := range paths {
		if err := u.add(path); err != nil {
			u.close()
			return nil, err
		}
	}
	return u, nil
}

func (u *upload) add(path string) (err error) {
	file := os.Stdin
	switch {
	case path != "-":
		if file, err = os.Open(path); err != nil {
			return err
		}
	case u.usesStdin:
		return usageError{errors.New("stdin can be attached only once")}
	default:
		u.usesStdin = true
	}
	u.files = append(u.files, file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; attach its files, or an archive of it", path)
	case info.Size() > 2<<30:
		return fmt.Errorf("%s is over the limit of 2 GiB for one attachment", path)
	case info.Mode().IsRegular() && u.progress.Total >= 0:
		u.progress.Total += info.Size()
	default:
		u.progress.Total = -1
	}
	return nil
}

func (u *upload) close() {
	for _, file := range u.files {
		_ = file.Close()
	}
}

// send adds the files to prompt, and gives up when the server has been silent for too long.
func (u *upload) send(ctx context.Context, prompt client.Prompt, send func(context.Context, client.Prompt) (string, error)) (string, error) {
	timeout := textTimeout
	if len(u.files) > 0 {
		timeout = uploadTimeout
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silent := fmt.Errorf("the server did not respond for %v", timeout)
	watchdog := time.AfterFunc(timeout, func() { cancel(silent) })
	defer watchdog.Stop()
	defer u.progress.End()
	for _, file := range u.files {
		prompt.Files = append(prompt.Files, client.File{Name: filepath.Base(file.Name()), Content: readFunc(func(into []byte) (int, error) {
			watchdog.Stop() // a slow pipe is not the server's silence
			defer watchdog.Reset(timeout)
			n, err := file.Read(into)
			u.progress.Add(n)
			return n, err
		})})
	}
	id, err := send(ctx, prompt)
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%w: %w", silent, err)
	}
	return id, err
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(into []byte) (int, error) { return f(into) }
