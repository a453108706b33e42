package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg/whisper"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
)

const voiceAdvice = "run `aiui-claude-channel voice`"

// checkMedia says what becomes of recordings, if speech is set up or the user asks. Both parts are optional, so only
// one that is set up and broken fails. live may be nil.
func (d *doctor) checkMedia(setup claudecode.Setup, live *server) {
	recogniser, fix, err := findRecogniser(setup)
	if recogniser == "" && live != nil && live.health.Transcribe {
		recogniser = "the server was started with a recogniser of its own"
	}
	if recogniser == "" && !d.Media {
		return
	}

	path, notFound := exec.LookPath("ffmpeg")
	hasFFmpeg := notFound == nil
	if hasFFmpeg {
		d.pass("video", "pictures are taken by "+path)
	} else {
		d.note("video", "ffmpeg is not on the PATH, so a video gets no pictures\nto change that: "+whisper.InstallAdvice("ffmpeg"))
	}

	switch {
	case err != nil:
		d.fail("speech", err.Error(), fix)
	case recogniser == "":
		d.note("speech", "no recogniser is set up, so a recording gets no transcript\nto change that: "+voiceAdvice)
	case !hasFFmpeg:
		d.fail("speech", "the recogniser needs ffmpeg", whisper.InstallAdvice("ffmpeg"))
	default:
		d.pass("speech", recogniser)
	}
}

// findRecogniser describes the one that the project's settings or the voice command give a server, if any.
func findRecogniser(setup claudecode.Setup) (description, fix string, err error) {
	if program := transcribeFlag(setup); program != "" {
		_, err := exec.LookPath(program)
		return "--transcribe " + program, "run `aiui-claude-channel init --transcribe PROGRAM`", err
	}
	cache, err := registry.CacheDir()
	if err != nil {
		return "", "", nil //nolint:nilerr // with no cache folder there are no settings
	}
	settings, err := whisper.Load(cache)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", nil
	}
	if err == nil {
		err = settings.Check()
	}
	speed := "its speed is not measured, so " + voiceAdvice
	if seconds := settings.Tuning.TenSeconds; seconds > 0 {
		speed = fmt.Sprintf("ten seconds of speech take %.1f s", seconds)
	}
	return fmt.Sprintf("whisper.cpp with %s, in the language %s; %s", filepath.Base(settings.Model), settings.Language, speed), voiceAdvice, err
}

func transcribeFlag(setup claudecode.Setup) (program string) {
	if setup.Server == nil {
		return ""
	}
	args := setup.Server.Args
	for i, arg := range args {
		if value, found := strings.CutPrefix(arg, "--transcribe="); found {
			program = value
		} else if arg == "--transcribe" && i+1 < len(args) {
			program = args[i+1]
		}
	}
	return program
}
