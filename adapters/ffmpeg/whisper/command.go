package whisper

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	noFlashAttention = "--no-flash-attn"
	// unmeasuredTenSeconds stands in for [Tuning.TenSeconds], and is that of a slow machine.
	unmeasuredTenSeconds = 30
)

// Command implements [ffmpeg.Recogniser].
func (s Settings) Command(ctx context.Context, wav string, length time.Duration) (*exec.Cmd, error) {
	return s.commandOn(ctx, runtime.GOOS, wav, length)
}

func (s Settings) commandOn(ctx context.Context, system, wav string, length time.Duration) (*exec.Cmd, error) {
	var dir string
	if system == "windows" && !isASCII(s.Model+wav) {
		// There whisper-cli crashes on such a path, so it runs in the sound's folder, and gets plain names:
		// https://github.com/ggml-org/whisper.cpp/issues/4018
		const model = "model.bin"
		dir, wav = filepath.Split(wav)
		if err := linkOrCopy(s.Model, filepath.Join(dir, model)); err != nil {
			return nil, err
		}
		s.Model = model
	}
	command := exec.CommandContext(ctx, s.Program, append(s.arguments(length), "--file", wav)...)
	command.Dir = dir
	// By default OpenMP's threads spin while they wait, which on a busy machine starves the one that they wait for.
	// The user's own value comes later, and wins.
	command.Env = append([]string{"OMP_WAIT_POLICY=PASSIVE"}, command.Environ()...)
	return command, nil
}

// Estimate implements [ffmpeg.Recogniser].
func (s Settings) Estimate(length time.Duration) time.Duration {
	const ten = 10 * time.Second
	return time.Duration(float64(max(length, ten)) * cmp.Or(s.Tuning.TenSeconds, unmeasuredTenSeconds) / ten.Seconds())
}

// arguments end with the user's options, since whisper-cli takes the last of each.
// Timestamps stay on: without them, it drops words at each 30 s boundary
// (https://github.com/ggml-org/whisper.cpp/issues/2186).
func (s Settings) arguments(length time.Duration) []string {
	var tuned []string
	if s.Tuning.Threads > 0 {
		tuned = append(tuned, "--threads", strconv.Itoa(s.Tuning.Threads))
	}
	// Until it is measured, flash attention is off. That costs a GPU little, and can save a processor most of its time.
	if s.Tuning.NoFlashAttention || s.Tuning == (Tuning{}) && mentions(s.Program, noFlashAttention) {
		tuned = append(tuned, noFlashAttention)
	}
	tuned = append(tuned, s.Options...)

	arguments := []string{"--model", s.Model, "--language", s.Language, "--no-prints", "--beam-size", "1"}
	if size := audioContext(length, usesFlashAttention(tuned)); size > 0 && !s.Tuning.FullContext {
		arguments = append(arguments, "--audio-ctx", strconv.Itoa(size))
	}
	return append(arguments, tuned...)
}

// usesFlashAttention goes by the last option that names it. With none, whisper-cli has it on.
func usesFlashAttention(options []string) bool {
	for _, option := range slices.Backward(options) {
		if slices.Contains(flashOptions, option) {
			return option == "-fa" || option == "--flash-attn"
		}
	}
	return true
}

// audioContext returns how much of its 30 s window Whisper must encode for a sound, or 0 for all of it.
func audioContext(length time.Duration, flashAttention bool) int {
	const (
		perSecond = 50
		whole     = 30 * perSecond
		margin    = 128 // with none, words are lost
		least     = 256 // with less, Whisper can repeat a word until it runs out of room
	)
	step := 16.0 // GPUs want aligned rows
	if flashAttention {
		// whisper.cpp then pads the context to 256 with no mask, which can make sentences repeat:
		// https://github.com/ggml-org/whisper.cpp/issues/3941
		step = 256
	}
	size := max(least, int(math.Ceil((length.Seconds()*perSecond+margin)/step)*step))
	if size >= whole {
		return 0
	}
	return size
}

// mentions reports whether a program's file names an option. whisper-cli before 1.8 hears nothing if given noFlashAttention.
func mentions(program, option string) bool {
	content, _ := os.ReadFile(program) // running it will say what is wrong
	return bytes.Contains(content, []byte(option))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII })
}

// linkOrCopy gives a file a second name, or copies it if that is on another disk.
func linkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
