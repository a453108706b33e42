// Package logs writes a server's log to stderr and to files, and reads those files back.
package logs

import (
	"io"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
)

const flushTimeout = 40 * time.Millisecond

// Output is where one server's log goes. Writing to it never blocks.
type Output struct {
	// Logger is unsampled.
	Logger *zap.Logger
	// Run is the log as it is read back, or nil if there is no folder for it.
	Run    *Run
	queues []*queue
}

// Open begins the log of a server. With an empty dir it goes only to stderr.
// inUse reports whether a pid's log must be spared when old ones are pruned.
func Open(dir string, header Header, level zapcore.Level, stderr *os.File, inUse func(pid int) bool) *Output {
	var screen io.Writer = stderr
	if terminal.Is(stderr) {
		screen = escaping{stderr}
	}
	o := &Output{queues: []*queue{newQueue(screen)}}
	newLogger := func(queues ...*queue) *zap.Logger {
		writers := make([]zapcore.WriteSyncer, len(queues))
		for i, q := range queues {
			writers[i] = zapcore.AddSync(q)
		}
		return zap.New(zapcore.NewCore(newEncoder(), zapcore.NewMultiWriteSyncer(writers...), level))
	}
	if dir != "" {
		warnings := newLogger(o.queues[0]).With(zap.String("tag", header.Tag))
		o.Run = newRun(dir, header)
		o.queues = append(o.queues, newQueue(&fileWriter{run: o.Run, inUse: inUse, warn: func(err error) {
			warnings.Warn("the log file cannot be written", zap.Error(err))
		}}))
	}
	o.Logger = newLogger(o.queues...)
	return o
}

// Close writes what is queued, but does not wait long for a reader of stderr.
func (o *Output) Close() {
	var flushes sync.WaitGroup
	for _, q := range o.queues {
		flushes.Go(q.flush)
	}
	flushed := make(chan struct{})
	go func() {
		flushes.Wait()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-time.After(flushTimeout):
	}
}

func newEncoder() zapcore.Encoder {
	return zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		LevelKey: "level", TimeKey: "time", MessageKey: "msg",
		EncodeLevel:    zapcore.LowercaseLevelEncoder,
		EncodeDuration: zapcore.StringDurationEncoder,
		EncodeTime:     func(t time.Time, encoder zapcore.PrimitiveArrayEncoder) { encoder.AppendByteString(timestamp(t)) },
	})
}

// timestamp is RFC 3339 with milliseconds. The time package has a fast path only for the layout without them.
func timestamp(t time.Time) []byte {
	seconds, milli := t.UTC().AppendFormat(make([]byte, 0, 24), time.RFC3339), t.Nanosecond()/1e6
	return append(seconds[:len(seconds)-1], '.', byte('0'+milli/100), byte('0'+milli/10%10), byte('0'+milli%10), 'Z')
}

// escaping covers the control characters that JSON lets through.
type escaping struct{ io.Writer }

func (e escaping) Write(lines []byte) (int, error) {
	_, err := io.WriteString(e.Writer, terminal.Text(string(lines)))
	return len(lines), err
}
