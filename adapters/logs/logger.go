// Package logs writes a server's log to stderr and to files, and reads those files back.
package logs

import (
	"io"
	"os"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// Output is where one server's log goes. Writing to it never blocks.
type Output struct {
	// Logger writes every line: it does no sampling.
	Logger *zap.Logger
	// Run is the log as it is read back, or nil if there is no folder for it.
	Run *Run

	stderr, file *queue
}

// Open begins the log of a server. With an empty dir it goes only to stderr.
// inUse reports whether a pid's log must be spared when old ones are pruned.
func Open(dir string, header Header, level zapcore.Level, stderr *os.File, inUse func(pid int) bool) *Output {
	var screen io.Writer = stderr
	if terminal.Is(stderr) {
		screen = escapingWriter{stderr}
	}
	o := &Output{stderr: newQueue(screen)}
	o.Logger = zap.New(zapcore.NewCore(newEncoder(), zapcore.AddSync(o.stderr), level))
	if dir == "" {
		return o
	}
	stderrOnly := o.Logger.With(zap.String("tag", header.Tag))
	o.Run = newRun(dir, header)
	o.file = newQueue(&fileWriter{run: o.Run, inUse: inUse, warn: func(err error) {
		stderrOnly.Warn("the log file cannot be written", zap.Error(err))
	}})
	o.Logger = zap.New(zapcore.NewCore(newEncoder(), zapcore.AddSync(io.MultiWriter(o.stderr, o.file)), level))
	return o
}

// Close writes what is queued, until deadline. It gives stderr less time, since that may have no reader.
func (o *Output) Close(deadline time.Time) {
	stderrFlushed := startFlush(o.stderr)
	stderrTimeout := time.After(40 * time.Millisecond)
	if o.file != nil {
		select {
		case <-startFlush(o.file):
		case <-time.After(time.Until(deadline)):
		}
	}
	select {
	case <-stderrFlushed:
	case <-stderrTimeout:
	}
}

// startFlush flushes a queue in the background, and returns a channel that is closed when that
// is done.
func startFlush(q *queue) <-chan struct{} {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		q.flush()
	}()
	return flushed
}

func newEncoder() zapcore.Encoder {
	return zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		LevelKey: "level", TimeKey: "time", MessageKey: "msg",
		EncodeLevel:    zapcore.LowercaseLevelEncoder,
		EncodeDuration: zapcore.StringDurationEncoder,
		EncodeTime:     func(t time.Time, encoder zapcore.PrimitiveArrayEncoder) { encoder.AppendString(timestamp(t)) },
	})
}

// timestamp is RFC 3339 with milliseconds.
func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// escapingWriter escapes the control characters that JSON allows in a string but a terminal
// would act on.
type escapingWriter struct{ io.Writer }

func (e escapingWriter) Write(lines []byte) (int, error) {
	_, err := io.WriteString(e.Writer, terminal.Text(string(lines)))
	return len(lines), err
}
