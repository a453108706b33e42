//go:build unix

package ffmpeg_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const tone = "-f lavfi -i sine=d=1:r=48000 -ac 2 -f webm"

// running returns a decoder whose recogniser is a shell script, with the WAV file as $1.
func running(script string) ports.MediaDecoder {
	return ffmpeg.New(func() []string { return []string{"sh", "-c", script, "recogniser"} })
}

// scenes returns a filter graph that shows each colour in turn.
func scenes(options string, colours ...string) string {
	var sources, labels string
	for i, colour := range colours {
		sources += fmt.Sprintf("color=%s:%s[s%d];", colour, options, i)
		labels += fmt.Sprintf("[s%d]", i)
	}
	return fmt.Sprintf("-f lavfi -i %s%sconcat=n=%d", sources, labels, len(colours))
}

// colours spells each picture as its strongest colour.
func colours(frames []ports.VideoFrame) (letters string) {
	for _, frame := range frames {
		r, g, b, _ := check.Must(jpeg.Decode(bytes.NewReader(frame.JPEG))).At(4, 4).RGBA()
		letters += string("RGB"[slices.Index([]uint32{r, g, b}, max(r, g, b))])
	}
	return letters
}

func TestRecogniserGetsAPlainWAVThatIsThenRemoved(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "kept")
	given := check.Must(running(`cp "$1" '`+kept+`'; echo "$1"`).Transcribe(t.Context(), check.Recording(t, tone)))
	// PCM, 1 channel, 16,000 samples and 32,000 bytes a second, 2 bytes a sample, 16 bits.
	check.Same(t, string(check.Must(os.ReadFile(kept))[20:40]), "\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data")
	check.Same(t, filepath.Ext(given), ".wav")
	_, err := os.Stat(filepath.Dir(given))
	check.Same(t, os.IsNotExist(err), true)
}

func TestSilenceNeverReachesTheRecogniser(t *testing.T) {
	for source, want := range map[string]string{
		"anullsrc=d=2":                           "",
		"anoisesrc=d=3:c=pink:a=0.05:s=1":        "",
		"sine=d=0.02":                            "",
		"color=s=16x16:d=1":                      "",
		"sine=d=0.3,volume=-25dB,apad,atrim=0:5": "words",
	} {
		check.Same(t, check.Must(running("echo words").Transcribe(t.Context(), check.Recording(t, "-f lavfi -i "+source+" -f webm"))), want)
	}
}

func TestRecogniserOutput(t *testing.T) {
	sound := check.Recording(t, tone)
	for script, want := range map[string]string{
		`printf '\357\273\277\r\n Call f(x).\r\n [BLANK_AUDIO]\r\n (Then) stop.\r\n'`:                                                                        "Call f(x).\n(Then) stop.",
		`printf '[00:00:28.000 --> 00:00:30.000]   Do\n[00:00:30.000 --> 00:00:31.000]   (dog barking)\n[00:00:31.000 --> 01:00:32.000]   not delete it.\n'`: "Do not delete it.",
		`printf '[00:00:00.000 --> 00:00:01.000]  不要\n[00:00:01.000 --> 00:00:02.000]  删除\n'`:                                                                "不要删除",
		`echo '[MUSIC] Do [BLANK_AUDIO] not [ Silence ] (wind blowing) go *coughs*.'`:                                                                        "Do not go.",
		`echo 'Say (no) to [slug], play(music), a[0], [ ] and (turn the music off) [inaudible]'`:                                                             "Say (no) to [slug], play(music), a[0], [ ] and (turn the music off) [inaudible]",
		`echo ' (wind blowing) [Music] *beep*'`:                                                                                                              "",
	} {
		check.Same(t, check.Must(running(script).Transcribe(t.Context(), sound)), want)
	}
	for script, want := range map[string]string{
		"yes loading | head -n 9999 >&2; echo out of memory >&2; exit 3": "loading\nout of memory",
		"yes":              "more than 1 MiB",
		`printf 'caf\351'`: "UTF-8",
	} {
		_, err := running(script).Transcribe(t.Context(), sound)
		check.Mentions(t, err, want)
		check.Same(t, len(err.Error()) < 1200, true)
	}
}

// estimating is a recogniser that runs nothing, and reports the length and the time that it was given.
type estimating struct {
	estimate      time.Duration
	length, limit time.Duration
}

func (e *estimating) Estimate(time.Duration) time.Duration { return e.estimate }

func (e *estimating) Command(ctx context.Context, _ string, length time.Duration) (*exec.Cmd, error) {
	deadline, _ := ctx.Deadline()
	e.length, e.limit = length, time.Until(deadline)
	<-ctx.Done()
	return nil, context.Cause(ctx)
}

func TestTimeLimitFollowsTheEstimate(t *testing.T) {
	sound := check.Recording(t, "-f lavfi -i sine=d=2.5 -f wav")
	for estimate, seconds := range map[time.Duration]int{0: 30, 20 * time.Second: 130, time.Hour: 600} {
		synctest.Test(t, func(t *testing.T) {
			recogniser := &estimating{estimate: estimate}
			_, err := ffmpeg.NewWith(func() ffmpeg.Recogniser { return recogniser }).Transcribe(t.Context(), sound)
			check.Same(t, []time.Duration{recogniser.length, recogniser.limit}, []time.Duration{2500 * time.Millisecond, time.Duration(seconds) * time.Second})
			check.Same(t, err.Error(), fmt.Sprintf("it was not done in %d s", seconds))
			check.Same(t, errors.Is(err, context.DeadlineExceeded), true)
		})
	}
}

func TestCancellingEndsTheRecognisersChildren(t *testing.T) {
	sound, pipe := check.Recording(t, tone), filepath.Join(t.TempDir(), "pipe")
	check.OK(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := running(`echo loading >&2; sleep 1000 >'`+pipe+`' & wait`).Transcribe(ctx, sound)
		failed <- err
	}()
	child := check.Must(os.Open(pipe)) // it opens once the child runs, and ends with it
	defer child.Close()
	cancel()
	check.Must(io.ReadAll(child))
	err := <-failed
	check.Same(t, errors.Is(err, context.Canceled), true)
	check.Mentions(t, err, "loading")
}

func TestPlaylistReadsNoOtherFile(t *testing.T) {
	other := check.Recording(t, "-f lavfi -i color=s=16x16:d=1 -f lavfi -i sine=d=1 -f mpegts")
	check.OK(t, os.Rename(other, other+".ts"))
	for name, list := range map[string]string{
		"a.webm": "ffconcat version 1.0\nfile recording.ts\n",
		"a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nrecording.ts\n#EXT-X-ENDLIST\n",
	} {
		path := filepath.Join(filepath.Dir(other), name)
		check.OK(t, os.WriteFile(path, []byte(list), 0o600))
		_, err := running("echo words").Transcribe(t.Context(), path)
		check.Mentions(t, err, "not in a plain audio or video format")
		_, err = running("").Frames(t.Context(), path, 8)
		check.Mentions(t, err, "not in a plain audio or video format")
	}
}

func TestMissingFFmpegIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := ffmpeg.New(nil).Frames(t.Context(), "a.webm", 8)
	check.Mentions(t, err, "ffmpeg is not installed")
}

func TestFramesCoverTheScenes(t *testing.T) {
	const small = "s=32x32:r=10:d=2"
	for name, video := range map[string]struct{ arguments, want string }{
		"a scene comes back":    {scenes(small, "red", "lime", "red") + " -f webm", "RGR"},
		"nothing moves":         {scenes(small, "blue") + " -f webm", "B"},
		"one frame":             {scenes(small, "lime") + " -frames:v 1 -f webm", "G"},
		"no video":              {tone, ""},
		"a brief scene":         {scenes("s=32x32:r=4:d=0.5", slices.Concat(slices.Repeat([]string{"red"}, 30), []string{"lime", "red"})...) + " -f webm", "RGR"},
		"frames only on change": {scenes("s=32x32:r=10:d=3.1", "red", "lime", "blue") + ",select=not(mod(n\\,31)) -f webm", "RGB"},
		"Safari's MP4":          {scenes(small, "red", "blue") + " -movflags frag_keyframe+empty_moov -f mp4", "RB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check.Same(t, colours(check.Must(ffmpeg.New(nil).Frames(t.Context(), check.Recording(t, video.arguments), 8))), video.want)
		})
	}
}

func TestResizedWindowKeepsItsTimes(t *testing.T) {
	const encode = " -c:v mpeg2video -f mpeg2video"
	joined := filepath.Join(t.TempDir(), "joined")
	check.OK(t, os.WriteFile(joined, slices.Concat(
		check.Must(os.ReadFile(check.Recording(t, scenes("s=64x64:d=2", "red")+encode))),
		check.Must(os.ReadFile(check.Recording(t, scenes("s=96x32:d=2", "blue")+encode)))), 0o600))
	frames := check.Must(ffmpeg.New(nil).Frames(t.Context(), check.Recording(t, "-fflags +genpts -i "+joined+" -c copy -f matroska"), 8))
	check.Same(t, colours(frames), "RB")
	check.Same(t, []bool{frames[0].Seconds <= 2, frames[1].Seconds > 2}, []bool{true, true})
}

func TestLongVideoIsSampledToItsEnd(t *testing.T) {
	// Each scene is one large key frame, repeated for 20 s without being encoded again.
	var list strings.Builder
	for _, colour := range []string{"red", "lime", "blue"} {
		frame := check.Recording(t, scenes("s=1920x1080:d=1", colour)+" -frames:v 1 -c:v mpeg4 -f matroska")
		list.WriteString(strings.Repeat("file '"+frame+"'\nduration 0.04\n", 500))
	}
	path := filepath.Join(t.TempDir(), "list")
	check.OK(t, os.WriteFile(path, []byte(list.String()), 0o600))
	frames := check.Must(ffmpeg.New(nil).Frames(t.Context(), check.Recording(t, "-f concat -safe 0 -auto_convert 0 -i "+path+" -c copy -f matroska"), 8))
	check.Same(t, colours(frames), "RGB")
	for i, frame := range frames {
		check.Same(t, int(frame.Seconds/20), i)
	}
	check.Same(t, check.Must(jpeg.DecodeConfig(bytes.NewReader(frames[0].JPEG))).Width, 1568)
}
