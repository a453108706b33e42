package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	historystore "github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// The process exits within 400 ms of a signal. Deleting a huge unfinished upload
// can take longer than stopTimeout, and the next server then finishes that.
const (
	stopTimeout = 280 * time.Millisecond
	exitTimeout = 340 * time.Millisecond
)

// serverProcess is this process as mcp or serve runs it. The command adds a sink to config, and calls run.
type serverProcess struct {
	config app.Config
	// log is the server's logger, with its tag.
	log       *zap.Logger
	output    *logs.Output
	signalled <-chan struct{}
	ended     chan error
}

// open catches signals, and opens what the server keeps in the cache folder.
func (f *serverFlags) open(command *cobra.Command) (*serverProcess, error) {
	// The signals stay caught for good: Claude Code sends a second one while the server is stopping.
	ctx, _ := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Unless it is caught, a write to a closed stdout or stderr kills the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	useOneProcessor()
	returnMemoryWhenQuiet()

	config, level, err := f.config(command)
	if err != nil {
		return nil, err
	}
	if config.Private || config.Approvals {
		config.Keys, err = ownKeys()
		if err != nil {
			return nil, err
		}
	}
	if config.Tag == "" {
		config.Tag = uuid.NewString()
	}
	config.LastResumed = signals.WatchResumes()
	p := &serverProcess{config: config, signalled: ctx.Done(), ended: make(chan error, 1)}
	cache, err := registry.CacheDir()
	if err != nil {
		p.openLog("", level, nil)
		p.log.Warn("there is no log file, registry entry or history", zap.Error(err))
		return p, nil
	}
	entries := registry.New(cache)
	p.openLog(logs.Dir(cache), level, func(pid int) bool {
		servers, _ := entries.List()
		return slices.ContainsFunc(servers, func(server domain.ServerInfo) bool { return server.PID == pid })
	})
	// Every other kind of prompt still works, so this does not stop the server.
	if err := checkProgram(f.transcribe); err != nil {
		p.log.Warn("the program of --transcribe cannot be run", zap.Error(err))
	}
	p.config.Registry, p.config.History = entries, historystore.Open(cache, config.Dir)
	p.config.FollowLog, p.config.SearchLog = p.output.Run.Tail, p.output.Run.Story
	return p, nil
}

func ownKeys() (app.Keys, error) {
	send, sendErr := keyfile.Ensure(keyfile.Send)
	approve, approveErr := keyfile.Ensure(keyfile.Approve)
	return app.Keys{Send: send, Approve: approve}, cmp.Or(sendErr, approveErr)
}

func (p *serverProcess) openLog(dir string, level zapcore.Level, inUse func(pid int) bool) {
	p.output = logs.Open(dir, logs.Header{Tag: p.config.Tag, PID: os.Getpid(), CWD: p.config.Dir, Private: p.config.Private}, level, os.Stderr, inUse)
	p.config.Logger = p.output.Logger
	p.log = p.output.Logger.With(zap.String("tag", p.config.Tag))
}

// end makes run stop the server. Only the first call counts.
func (p *serverProcess) end(err error) {
	select {
	case p.ended <- err:
	default:
	}
}

// run starts the server, calls started, and stops the server at a signal or at end.
func (p *serverProcess) run(started func(*app.Server)) error {
	server, err := app.Start(context.Background(), p.config)
	if err != nil {
		p.log.Error("not started", zap.Error(err))
		p.output.Close(time.Now().Add(exitTimeout))
		return err
	}
	started(server)
	select {
	case <-p.signalled:
	case err = <-p.ended:
	}
	defer p.output.Close(time.Now().Add(exitTimeout))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Close(); err != nil {
			p.log.Warn("unfinished uploads were not removed", zap.Error(err))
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
