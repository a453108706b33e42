package voice

import (
	"cmp"
	"context"
	_ "embed" // for the sample
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg"
)

const (
	// DefaultModel knows many languages, and needs no GPU. docs/media.md compares it with others.
	DefaultModel = "base-q8_0"
	anyLanguage  = "auto"
	// Whisper works in windows of 30 s, so a minute of speech takes two or three times as long as the sample.
	// Past slowTrial, that would miss a server's time limit.
	slowTrial = 12 * time.Second
)

// sample is a synthetic voice that says sampleWords. It was made with ffmpeg's flite filter, in the voice rms.
//
//go:embed sample.webm
var sample []byte

const sampleWords = "Please move the button to the right."

// Choice is what the user asked for. An empty field keeps the stored setting, or takes the default.
type Choice struct {
	// Model is the name of a published model, or the path of a file.
	Model    string
	Language string
	// Options replace the stored ones unless they are nil.
	Options []string
}

// Setup finds the programs, fetches the model, tries them, and only then stores the settings.
func Setup(ctx context.Context, cache string, choice Choice, say func(format string, args ...any)) error {
	before, _ := Load(cache) // settings that cannot be used are replaced
	program, err := findPrograms(before.Program)
	if err != nil {
		return err
	}
	settings := before
	settings.Program, settings.Language = program, cmp.Or(languageCode(choice.Language), before.Language, anyLanguage)
	if choice.Options != nil {
		settings.Options = choice.Options
	}
	if choice.Model != "" || !isFile(settings.Model) {
		settings.Model, err = findModel(ctx, cache, cmp.Or(choice.Model, DefaultModel), say)
		if err != nil {
			return err
		}
	}
	if strings.Contains(filepath.Base(settings.Model), ".en") && settings.Language != "en" && settings.Language != anyLanguage {
		return fmt.Errorf("%s knows only English, and the language is %s; choose another --model or --language", filepath.Base(settings.Model), settings.Language)
	}

	say("Trying %s with %s, in the language %s.", settings.Program, settings.Model, settings.Language)
	began := time.Now()
	heard, err := try(ctx, settings)
	if err != nil {
		return fmt.Errorf("the trial failed, so nothing is changed: %w", err)
	}
	took := time.Since(began)
	say("The sample says %q\nIt heard        %q, in %.1f s.", sampleWords, heard, took.Seconds())
	if took > slowTrial {
		say("warning: at that speed, a longer recording will not be done in time. To be faster, name the --language, choose a smaller\n" +
			"--model, or build whisper.cpp for this processor. With no GPU, `-- --no-flash-attn` can halve the time.")
	}
	if err := settings.save(cache); err != nil {
		return err
	}
	say("Speech is set up. Servers use it from now on, running ones too.")
	return nil
}

// languageCode reduces a locale such as "de-DE" or "pt_BR.UTF-8" to its language.
func languageCode(given string) string {
	code, _, _ := strings.Cut(strings.ReplaceAll(given, "_", "-"), "-")
	return strings.ToLower(strings.TrimSpace(code))
}

// findModel returns the absolute path of a model, and downloads a published one that is not there yet.
func findModel(ctx context.Context, cache, model string, say func(string, ...any)) (string, error) {
	if strings.ContainsAny(model, `/\`) || strings.HasSuffix(model, ".bin") {
		if !isFile(model) {
			return "", fmt.Errorf("there is no model file %s", model)
		}
		return filepath.Abs(model)
	}
	file := "ggml-" + strings.ToLower(model) + ".bin"
	path := filepath.Join(folder(cache), file)
	if !isFile(path) {
		say("Downloading %s", modelURL(file))
		if err := download(ctx, modelURL(file), path); err != nil {
			return "", fmt.Errorf("the model %q was not downloaded: %w\nSee --help for the models' names, or give --model the path of a file", model, err)
		}
		say("Its checksum matches.")
	}
	return filepath.Abs(path)
}

// try passes the sample through all that a server would.
func try(ctx context.Context, settings Settings) (heard string, err error) {
	file, err := os.CreateTemp("", "aiui-sample-*.webm")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(sample)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	heard, err = ffmpeg.New(settings.Command).Transcribe(ctx, file.Name())
	if err == nil && heard == "" {
		// whisper-cli exits with 0 for a language, or an option, that it does not know.
		err = fmt.Errorf("%s heard nothing in the sample; check that it knows the language code %q, and any options after --", whisper, settings.Language)
	}
	return heard, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
