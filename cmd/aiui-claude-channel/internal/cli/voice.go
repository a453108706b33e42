package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/voice"
)

func voiceCommand() *cobra.Command {
	var choice voice.Choice
	command := &cobra.Command{
		Use:   "voice",
		Short: "Set up speech recognition on this machine, with whisper.cpp",
		Long: `Check for whisper-cli and ffmpeg, download a model into the cache folder, and try it. All your servers
then transcribe recordings and take dictation. A setting that you leave out stays as it was.

  tiny                  75 MiB   for a slow machine
  base                 142 MiB   the default: quick enough for dictation with no GPU
  small                466 MiB   fewer mistakes, and about three times the work
  large-v3-turbo-q5_0  547 MiB   for a GPU, or Apple silicon

The first three also come for English alone, as base.en. https://huggingface.co/ggerganov/whisper.cpp has more.`,
		Example: `  aiui-claude-channel voice
  aiui-claude-channel voice --model small --language de
  aiui-claude-channel voice --model ~/models/ggml-medium.bin`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cache, err := registry.CacheDir()
			if err != nil {
				return err
			}
			// Catching these lets an unfinished download be removed.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return voice.Setup(ctx, cache, choice, say)
		},
	}
	command.Flags().StringVar(&choice.Model, "model", "", "a model's `name`, or the path of a file (default: "+voice.DefaultModel+")")
	command.Flags().StringVar(&choice.Language, "language", "", "the `code` of the language that you speak, such as en, which halves the work (default: auto)")
	return command
}

// recogniser returns the program named by --transcribe, or else whatever voice has set up by the time of each use.
func recogniser(program string) func() []string {
	return func() []string {
		if program != "" {
			return []string{program}
		}
		cache, err := registry.CacheDir()
		if err != nil {
			return nil
		}
		settings, err := voice.Load(cache)
		if err != nil {
			return nil // doctor reports settings that cannot be used
		}
		return settings.Command()
	}
}
