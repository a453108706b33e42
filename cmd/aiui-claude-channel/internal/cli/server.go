package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// The process exits within 400 ms of a signal. Deleting a huge unfinished upload
// can take longer than stopTimeout, and the next server then finishes that.
const (
	stopTimeout = 280 * time.Millisecond
	exitTimeout = 340 * time.Millisecond
)

// serverFlags are shared by mcp, serve and config.
type serverFlags struct {
	tag          string
	port         int
	allowOrigins []string
	logLevel     string
	logContent   bool
}

func (f *serverFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.tag, "tag", "", "a name for this server (default: a UUID)")
	flags.IntVar(&f.port, "port", 0, "listen on this port, or on any free one with 0 (default: one derived from the folder)")
	flags.StringSliceVar(&f.allowOrigins, "allow-origin", nil, "let pages of this `origin` in; repeatable, and also read from AIUI_ALLOW_ORIGIN")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.BoolVar(&f.logContent, "log-content", false, "log the text of prompts and replies")
}

// config returns what the flags and the environment decide.
func (f *serverFlags) config(command *cobra.Command) (config app.Config, level zapcore.Level, err error) {
	if level, err = zapcore.ParseLevel(f.logLevel); err != nil {
		return config, level, usageError{fmt.Errorf("--log-level is debug, info, warn or error, not %q", f.logLevel)}
	}
	if f.port < 0 || f.port > 65535 {
		return config, level, usageError{fmt.Errorf("--port is from 0 to 65535, not %d", f.port)}
	}
	config = app.Config{Tag: f.tag, Port: app.StablePort, LogContent: f.logContent}
	if command.Flags().Changed("port") {
		config.Port = f.port
	}
	config.AllowOrigins = slices.DeleteFunc(slices.Concat(f.allowOrigins, strings.Split(os.Getenv("AIUI_ALLOW_ORIGIN"), ",")),
		func(origin string) bool { return strings.TrimSpace(origin) == "" })
	config.Dir, err = workingDir()
	return config, level, err
}

// run starts a server, and stops it when serve returns, which it must on a signal.
// connect gives the configuration its sink.
func (f *serverFlags) run(command *cobra.Command, connect func(*app.Config), serve func(context.Context, *app.Server) error) error {
	// The signals stay caught for good: Claude Code sends a second one while the server is stopping.
	ctx, _ := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Unless it is caught, a write to a closed stdout or stderr kills the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	useOneProcessor()
	returnMemoryWhenQuiet()

	config, level, err := f.config(command)
	if err != nil {
		return err
	}
	if config.Tag == "" {
		config.Tag = uuid.NewString()
	}
	log := openLog(&config, level)
	connect(&config)

	server, err := app.Start(context.Background(), config)
	if err != nil {
		config.Logger.Error("not started", zap.String("tag", config.Tag), zap.Error(err))
		log.Close(time.Now().Add(exitTimeout))
		return err
	}
	err = serve(ctx, server)
	defer log.Close(time.Now().Add(exitTimeout))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Close(); err != nil {
			config.Logger.Warn("unfinished uploads were not removed", zap.String("tag", config.Tag), zap.Error(err))
		}
	}()
	select {
	case <-stopped:
	case <-time.After(stopTimeout):
	}
	if err != nil {
		return errReported // the log has the cause, and a write to stderr could block
	}
	return nil
}

// openLog gives the configuration its logger and, if there is a cache folder, its registry.
func openLog(config *app.Config, level zapcore.Level) *logs.Output {
	header := logs.Header{Tag: config.Tag, PID: os.Getpid(), CWD: config.Dir}
	cache, err := registry.CacheDir()
	if err != nil {
		log := logs.Open("", header, level, os.Stderr, nil)
		config.Logger = log.Logger
		log.Logger.Warn("there is no log file or registry entry", zap.String("tag", config.Tag), zap.Error(err))
		return log
	}
	entries := registry.New(cache)
	log := logs.Open(logDir(cache), header, level, os.Stderr, func(pid int) bool {
		servers, _ := entries.List()
		return slices.ContainsFunc(servers, func(server domain.ServerInfo) bool { return server.PID == pid })
	})
	config.Logger, config.Registry, config.FollowLog = log.Logger, entries, log.Run.Tail
	return log
}

func logDir(cache string) string { return filepath.Join(cache, "logs") }
