package cli

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap/zapcore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg/whisper"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
)

// serverFlags are shared by mcp, serve and config.
type serverFlags struct {
	tag          onceFlag
	port         int
	allowOrigins []string
	logLevel     string
	logContent   bool
	noHistory    bool
	transcribe   string
	private      bool
	allowHosts   []string
	approvals    bool
	inbox        bool
}

func (f *serverFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.IntVar(&f.port, "port", 0, "listen on this port, or on any free one with 0 (default: one derived from the folder)")
	flags.StringSliceVar(&f.allowOrigins, "allow-origin", nil, "let pages of this `origin` in; repeatable, and also read from AIUI_ALLOW_ORIGIN")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.BoolVar(&f.logContent, "log-content", false, "log the text of prompts and replies")
	f.addPassedTo(flags)
}

// addPassedTo declares the flags that claude and init take too, and pass on.
func (f *serverFlags) addPassedTo(flags *pflag.FlagSet) {
	flags.Var(&f.tag, "tag", "a `name` for this session (default: a UUID)")
	flags.BoolVar(&f.noHistory, "no-history", false, "store no text of prompts and replies, and remove their files at the end")
	flags.StringVar(&f.transcribe, claudecode.ProgramFlag, "", "recognise speech with this `program`, which gets the path of a WAV file and prints the text")
	flags.BoolVar(&f.private, "private", false, "refuse every sender that has no key")
	flags.StringSliceVar(&f.allowHosts, "allow-host", nil, "accept this `name` as the Host, for a container or a proxy; repeatable, and implies --private")
	flags.BoolVar(&f.approvals, "approvals", false, "let the paired console answer permission dialogs")
}

// addInboxTo declares one more of those, which serve lacks.
func (f *serverFlags) addInboxTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.inbox, "inbox", false, "use no channel: the model fetches prompts with the inbox tool")
}

// config returns what the flags and the environment decide.
func (f *serverFlags) config(command *cobra.Command) (config app.Config, level zapcore.Level, err error) {
	level, err = zapcore.ParseLevel(f.logLevel)
	if err != nil {
		return config, level, usageError{fmt.Errorf("--log-level is debug, info, warn or error, not %q", f.logLevel)}
	}
	if f.port < 0 || f.port > math.MaxUint16 {
		return config, level, usageError{fmt.Errorf("--port is from 0 to %d, not %d", math.MaxUint16, f.port)}
	}
	config = app.Config{Tag: string(f.tag), Port: app.StablePort, LogContent: f.logContent, Inbox: f.inbox, NoHistory: f.noHistory}
	config.Private, config.AllowHosts, config.Approvals = f.private || len(f.allowHosts) > 0, f.allowHosts, f.approvals
	if command.Flags().Changed("port") {
		config.Port = f.port
	}
	config.AllowOrigins = slices.DeleteFunc(slices.Concat(f.allowOrigins, strings.Split(os.Getenv("AIUI_ALLOW_ORIGIN"), ",")),
		func(origin string) bool { return strings.TrimSpace(origin) == "" })
	config.MediaDecoder = whisper.Decoder(f.transcribe)
	config.Dir, err = workingDir()
	return config, level, err
}
