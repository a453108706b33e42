package whisper

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// DefaultModel knows many languages, and needs no GPU. docs/reference/media.md compares it with others.
const DefaultModel = "base-q8_0"

// Choice is what the user asked for. An empty field keeps the stored setting, or takes the default.
type Choice struct {
	// Model is the name of a published model, or the path of a file.
	Model    string
	Language string
	// Options replace the stored ones unless they are nil.
	Options []string
}

// Setup finds the programs, fetches the model, measures them, and only then stores the settings.
func Setup(ctx context.Context, cache string, choice Choice, say func(format string, args ...any)) error {
	before, _ := Load(cache) // settings that cannot be used are replaced
	program, err := findPrograms(before.Program)
	if err != nil {
		return err
	}
	settings := before
	settings.Program, settings.Language = program, cmp.Or(languageCode(choice.Language), before.Language)
	if settings.Language == "" {
		if settings.Language, err = askLanguage(ctx, say); err != nil {
			return err
		}
	}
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
	if settings.Tuning, err = tune(ctx, settings, say); err != nil {
		return fmt.Errorf("the trial failed, so nothing is changed: %w", err)
	}
	if settings.Language == anyLanguage {
		say("%s\nTo name yours, run `aiui-claude-channel voice --language CODE`.", costOfAuto)
	}
	if err := settings.save(cache); err != nil {
		return err
	}
	say("Speech is set up. Servers use it from now on, running ones too.")
	return nil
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

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
