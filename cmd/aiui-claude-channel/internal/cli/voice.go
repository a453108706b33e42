package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg/whisper"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
)

func voiceCommand() *cobra.Command {
	var choice whisper.Choice
	command := &cobra.Command{
		Use:   "voice [flags] [-- OPTIONS...]",
		Short: "Set up speech recognition on this machine, with whisper.cpp",
		Long: `Check for whisper-cli and ffmpeg, download a model into the cache folder, and
measure which settings are fastest here. All your servers then transcribe
recordings and take dictation. What follows -- goes to whisper-cli, and wins over
those settings. A setting that you leave out stays as it was.

  tiny-q8_0             42 MiB   for a slow machine
  base-q8_0             78 MiB   the default
  small-q8_0           252 MiB   for a fast machine, or other languages
  large-v3-turbo-q5_0  547 MiB   for a GPU, or Apple silicon

https://huggingface.co/ggerganov/whisper.cpp has more, such as base.en.`,
		Example: `  aiui-claude-channel voice
  aiui-claude-channel voice --model small-q8_0 --language de
  aiui-claude-channel voice --model ~/models/ggml-medium.bin -- --threads 8`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return fmt.Errorf("unexpected argument %q; name a model with --model", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if command.ArgsLenAtDash() == 0 {
				choice.Options = append([]string{}, args...) // a bare -- clears them
			}
			cache, err := registry.CacheDir()
			if err != nil {
				return err
			}
			// Catching these ends a trial's programs, and removes its files.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return whisper.Setup(ctx, cache, choice, say)
		},
	}
	command.Flags().StringVar(&choice.Model, "model", "", "a model's `name`, or the path of a file (default: "+whisper.DefaultModel+")")
	command.Flags().StringVar(&choice.Language, "language", "", "the `code` of the language that you speak, such as en, or auto, which takes several times as long (default: ask, or auto with no terminal)")
	return command
}
