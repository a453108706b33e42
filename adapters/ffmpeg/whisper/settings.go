// Package whisper sets up whisper.cpp as the speech recogniser of all of a user's servers.
package whisper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Settings are what the voice command stores, in <cache>/voice/settings.json.
type Settings struct {
	// Program and Model are absolute paths, since a server may have another PATH and folder.
	Program string `json:"program"`
	Model   string `json:"model"`
	// Language is a code such as "de", or "auto".
	Language string `json:"language"`
	// Options are the user's own arguments for the program, which win over ours.
	Options []string `json:"options,omitempty"`
	// Tuning is zero in settings that were stored without measuring.
	Tuning Tuning `json:"tuning,omitzero"`
}

// Tuning is what was measured to suit this machine.
type Tuning struct {
	Threads          int  `json:"threads"`
	NoFlashAttention bool `json:"noFlashAttention"`
	// FullContext has Whisper encode its whole window for every sound, since a shorter context gave other words.
	FullContext bool `json:"fullContext,omitzero"`
	// TenSeconds is how many seconds ten seconds of speech took.
	TenSeconds float64 `json:"tenSeconds"`
}

func folder(cache string) string       { return filepath.Join(cache, "voice") }
func settingsPath(cache string) string { return filepath.Join(folder(cache), "settings.json") }

// Load returns the stored settings, or an error that wraps [os.ErrNotExist] if there are none.
func Load(cache string) (Settings, error) {
	content, err := os.ReadFile(settingsPath(cache))
	if err != nil {
		return Settings{}, err
	}
	var settings Settings
	err = json.Unmarshal(content, &settings)
	if err == nil && (settings.Program == "" || settings.Model == "" || settings.Language == "") {
		err = errors.New(`it needs "program", "model" and "language"`)
	}
	if err != nil {
		return Settings{}, fmt.Errorf("%s cannot be used: %w", settingsPath(cache), err)
	}
	return settings, nil
}

// Check returns an error if the program or the model has gone since the setup.
func (s Settings) Check() error {
	if !isFile(s.Model) {
		return fmt.Errorf("the model %s is gone", s.Model)
	}
	_, err := exec.LookPath(s.Program)
	return err
}

// save replaces the file in one step, since running servers read it at each use.
func (s Settings) save(cache string) error {
	content, err := json.Marshal(s, jsontext.Multiline(true))
	if err != nil {
		return err
	}
	return atomicfile.Replace(settingsPath(cache), append(content, '\n'), 0o600)
}

// Decoder hears with program, if that is set, or else with whatever [Setup] has stored by the time of each use.
func Decoder(program string) ports.MediaDecoder {
	if program != "" {
		return ffmpeg.New(func() []string { return []string{program} })
	}
	return ffmpeg.NewWith(func() ffmpeg.Recogniser {
		cache, err := cachedir.Path()
		if err != nil {
			return nil
		}
		settings, err := Load(cache)
		if err != nil {
			return nil // doctor reports settings that cannot be used
		}
		return settings
	})
}
