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
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	sampleRate     = 16000
	bytesPerSample = 2
	// wavHeaderBytes holds for a file that ffmpeg writes with -bitexact and no metadata.
	wavHeaderBytes = 44
	// maxSoundMinutes bounds the WAV file, to 115 MB.
	maxSoundMinutes = 60
)

func (d *decoder) CanTranscribe() bool { return len(d.recogniser()) > 0 }

func (d *decoder) Transcribe(ctx context.Context, path string) (string, error) {
	recogniser := d.recogniser()
	if len(recogniser) == 0 {
		return "", errors.New("no speech recogniser is set")
	}
	j, end, err := d.begin(ctx, path)
	if err != nil {
		return "", err
	}
	defer end()

	const wav = "sound.wav"
	err = j.ffmpeg(ctx, j.read(), "-map", "0:a:0", "-t", strconv.Itoa(maxSoundMinutes*60+1),
		"-ac", "1", "-ar", strconv.Itoa(sampleRate), "-c:a", "pcm_s16le", "-map_metadata", "-1", "-bitexact", wav)
	if errors.Is(err, errNoStream) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if worthHearing, err := checkSound(j.path(wav)); !worthHearing {
		return "", err
	}
	output, err := run(ctx, exec.CommandContext(ctx, recogniser[0], slices.Concat(recogniser[1:], []string{j.path(wav)})...))
	if err != nil {
		return "", err
	}
	text, err := domain.DecodeText(output, "")
	if err != nil {
		return "", fmt.Errorf("the recogniser's output cannot be read: %w", err)
	}
	return spokenWords(string(text)), nil
}

// checkSound reports whether a WAV file should go to the recogniser. Silence should not, since Whisper makes up words for it.
func checkSound(path string) (worthHearing bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	size := info.Size() - wavHeaderBytes
	if size > maxSoundMinutes*60*sampleRate*bytesPerSample {
		return false, fmt.Errorf("the recording is longer than %d minutes", maxSoundMinutes)
	}
	levels, err := readLevels(io.NewSectionReader(file, wavHeaderBytes, size))
	return err == nil && !isSilent(levels), err
}

// spokenWords trims a recogniser's lines, and drops those that only describe a sound, such as [BLANK_AUDIO] or (wind).
func spokenWords(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); !describesSounds(line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// describesSounds reports whether a line has nothing outside brackets.
func describesSounds(line string) bool {
	closers := map[byte]string{'[': "]", '(': ")", '*': "*"}
	for line != "" {
		closer, opens := closers[line[0]]
		if !opens {
			return false
		}
		_, rest, closes := strings.Cut(line[1:], closer)
		if !closes {
			return false
		}
		line = strings.TrimSpace(rest)
	}
	return true
}
