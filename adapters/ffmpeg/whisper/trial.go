package whisper

import (
	"context"
	_ "embed" // for the samples
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg"
)

// The samples are English, and were made with ffmpeg's flite filter, in the voice rms. They have only plain words with
// one spelling, so that two trials which both work hear the same.
var (
	//go:embed sample.webm
	shortSample []byte
	//go:embed ten-seconds.webm
	tenSecondSample []byte
)

const shortSampleWords = "Please move the button to the right."

// trial is one run of whisper-cli on a sample.
type trial struct {
	Settings
	heard string
	// clock is the time that a user would have waited.
	clock   time.Duration
	command *exec.Cmd
}

// try passes a sample through all that a server would.
func try(ctx context.Context, settings Settings, sample []byte) (*trial, error) {
	file, err := os.CreateTemp("", "aiui-sample-*.webm")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(sample)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	t, began := &trial{Settings: settings}, time.Now()
	t.heard, err = ffmpeg.NewWith(func() ffmpeg.Recogniser { return t }).Transcribe(ctx, file.Name())
	t.clock = time.Since(began)
	if err == nil && t.heard == "" {
		// whisper-cli exits with 0 for a language, or an option, that it does not know.
		err = fmt.Errorf("%s heard nothing in the sample; check that it knows the language code %q, and any options after --", whisper, settings.Language)
	}
	return t, err
}

// Command keeps the command, to learn its processor time.
func (t *trial) Command(ctx context.Context, wav string, length time.Duration) (_ *exec.Cmd, err error) {
	t.command, err = t.Settings.Command(ctx, wav, length)
	return t.command, err
}

// agreesWith reports whether two trials heard the same words. Case and punctuation do not count.
func (t *trial) agreesWith(other *trial) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	}
	return slices.Equal(words(t.heard), words(other.heard))
}

func (t *trial) timing() timing {
	state := t.command.ProcessState
	return timing{clock: t.clock, perThread: (state.UserTime() + state.SystemTime()) / time.Duration(t.Tuning.Threads)}
}
