package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	sampleRate     = 16000
	bytesPerSample = 2
	// wavHeaderBytes holds for a file that ffmpeg writes with -bitexact and no metadata.
	wavHeaderBytes = 44
	// maxSoundMinutes bounds the WAV file, to 115 MB.
	maxSoundMinutes = 60

	// A recogniser gets baseTime, and then slack times its estimate, since the machine may be busier than it was.
	baseTime = 30 * time.Second
	slack    = 5
	maxTime  = 10 * time.Minute
)

func (d *decoder) CanTranscribe() bool { return d.recogniser() != nil }

// MaxTranscribeTime is the longest limit. Transcribe sets a shorter one by the length of the recording.
func (*decoder) MaxTranscribeTime() time.Duration { return maxTime }

func (d *decoder) Transcribe(ctx context.Context, path string) (string, error) {
	recogniser := d.recogniser()
	if recogniser == nil {
		return "", errors.New("no speech recogniser is set")
	}
	j, end, err := begin(ctx, d.soundSlots, path)
	if err != nil {
		return "", err
	}
	defer end()

	const wav = "sound.wav"
	decoding, cancel := withTimeLimit(ctx, baseTime)
	defer cancel()
	err = j.ffmpeg(decoding, j.read(), "-map", "0:a:0", "-t", strconv.Itoa(maxSoundMinutes*60+1),
		"-ac", "1", "-ar", strconv.Itoa(sampleRate), "-c:a", "pcm_s16le", "-map_metadata", "-1", "-bitexact", wav)
	if errors.Is(err, errNoStream) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	length, err := checkSound(j.path(wav))
	if length == 0 {
		return "", err
	}
	return recognise(ctx, recogniser, j.path(wav), length)
}

func recognise(ctx context.Context, recogniser Recogniser, wav string, length time.Duration) (string, error) {
	ctx, cancel := withTimeLimit(ctx, min(baseTime+slack*recogniser.Estimate(length), maxTime))
	defer cancel()
	command, err := recogniser.Command(ctx, wav, length)
	if err != nil {
		return "", err
	}
	output, err := run(ctx, command)
	if err != nil {
		return "", err
	}
	text, err := domain.DecodeText(output, "")
	if err != nil {
		return "", fmt.Errorf("the recogniser's output cannot be read: %w", err)
	}
	return spokenWords(string(text)), nil
}

func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	// %.0w wraps an error, and shows none of its words.
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was not done in %.0f s%.0w", limit.Seconds(), context.DeadlineExceeded))
}

// checkSound returns a WAV file's length, or 0 if it is silent, since Whisper makes up words for silence.
func checkSound(path string) (time.Duration, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	size := info.Size() - wavHeaderBytes
	if size > maxSoundMinutes*60*sampleRate*bytesPerSample {
		return 0, fmt.Errorf("the recording is longer than %d minutes", maxSoundMinutes)
	}
	levels, err := readLevels(io.NewSectionReader(file, wavHeaderBytes, size))
	if err != nil || isSilent(levels) {
		return 0, err
	}
	return time.Duration(size) * time.Second / (sampleRate * bytesPerSample), nil
}

// Recogniser is a speech program whose arguments and time depend on the sound's length.
type Recogniser interface {
	// Command returns a command, made with ctx, that prints what is said in a 16 kHz mono 16-bit WAV file.
	// The file is in a private folder, which is removed afterwards.
	Command(ctx context.Context, wav string, length time.Duration) (*exec.Cmd, error)
	// Estimate returns about how long that command takes. The time limit follows from it.
	Estimate(length time.Duration) time.Duration
}

// program is a recogniser of which only the command line is known.
type program []string

func (p program) Command(ctx context.Context, wav string, _ time.Duration) (*exec.Cmd, error) {
	return exec.CommandContext(ctx, p[0], slices.Concat(p[1:], []string{wav})...), nil
}

func (program) Estimate(length time.Duration) time.Duration { return length }
