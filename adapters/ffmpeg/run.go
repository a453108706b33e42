package ffmpeg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxOutputBytes  = 1 << 20
	keptStderrBytes = 1 << 10
	// containers are the formats that hold their own media. Left out are those, such as
	// hls, dash, concat and image2, whose content names other files to read.
	containers = "matroska,mov,ogg,wav,w64,mp3,flac,aac,aiff,caf,amr,au,avi,asf,flv,mpeg,mpegts"
)

var (
	errNotInstalled = errors.New("ffmpeg is not installed, or not on the server's PATH")
	// errNoStream means that a file has none of the sound, or the video, that was asked for.
	errNoStream = errors.New("the file has no such stream")
)

// read returns the arguments that make ffmpeg read the job's file, and nothing else.
func (j job) read(options ...string) []string {
	return append(options, "-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "file:"+j.input)
}

// ffmpeg runs in the job's folder, so that output has plain names.
func (j job) ffmpeg(ctx context.Context, input []string, output ...string) error {
	command := exec.CommandContext(ctx, "ffmpeg", slices.Concat([]string{"-nostdin", "-v", "error"}, input, output)...)
	command.Dir = j.dir
	_, err := run(ctx, command)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errNotInstalled
	case strings.Contains(err.Error(), "matches no streams"):
		return errNoStream
	case strings.Contains(err.Error(), "not on whitelist"):
		return errors.New("the file is not in a plain audio or video format")
	}
	return err
}

// run returns a command's output. Its error ends with the end of the command's stderr.
func run(ctx context.Context, command *exec.Cmd) ([]byte, error) {
	var stdout boundedBuffer
	var stderr tail
	command.Stdout, command.Stderr = &stdout, &stderr
	// A child that the program leaves running must not hold up the result by keeping the pipes open.
	command.WaitDelay = time.Second
	err := runWithItsChildren(command)
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.kept.Bytes(), nil
	}
	if stdout.err != nil {
		err = stdout.err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else {
		err = fmt.Errorf("%s failed: %w", filepath.Base(command.Path), err)
	}
	if said := strings.TrimSpace(strings.ToValidUTF8(string(stderr), "")); said != "" {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return nil, err
}

// boundedBuffer refuses more than maxOutputBytes, which breaks the program's pipe.
type boundedBuffer struct {
	kept bytes.Buffer
	err  error
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.kept.Len()+len(data) > maxOutputBytes {
		b.err = fmt.Errorf("it printed more than %s", units.Bytes(maxOutputBytes))
		return 0, b.err
	}
	return b.kept.Write(data)
}

// tail keeps the last keptStderrBytes that were written.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = slices.Delete(*t, 0, max(0, len(*t)-keptStderrBytes))
	return len(data), nil
}
