package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/internal/nowait"
)

const (
	// lastAnswersTimeout lets requests that came just before the end of input be answered.
	lastAnswersTimeout = 50 * time.Millisecond
	maxUnsentRefusals  = 64
)

var errLineTooLong = errors.New("a line may be 16 MiB")

// connection replaces the SDK's stdio transport, which ends the session on one
// bad line and cannot give up on a host that does not read.
type connection struct {
	in  *bufio.Reader
	out *lineWriter
	end context.CancelCauseFunc
	log *zap.Logger

	unanswered     atomic.Int32
	answered       chan struct{}
	drained        chan struct{}
	unsentRefusals atomic.Int32
}

func newConnection(in io.Reader, out *lineWriter, end context.CancelCauseFunc, log *zap.Logger) *connection {
	return &connection{in: bufio.NewReader(nowait.NewReader(in)), out: out, end: end, log: log, answered: make(chan struct{}, 1), drained: make(chan struct{})}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }
func (c *connection) SessionID() string                               { return "" }
func (c *connection) Close() error                                    { return nil }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := c.readLine()
		if errors.Is(err, errLineTooLong) {
			c.refuse(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, err)
			continue
		}
		if len(bytes.TrimSpace(line)) > 0 {
			if request := c.accept(line); request != nil {
				return request, nil
			}
		}
		if err != nil {
			return nil, c.finish(err)
		}
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := messageLine(message)
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.noteAnswered()
		if len(line) >= maxLineBytes {
			line = errorLine(response.ID, jsonrpc.CodeInternalError, "the answer is too long: "+errLineTooLong.Error())
		}
	}
	if err != nil {
		return err
	}
	return c.out.write(context.Background(), context.Background(), line)
}

// awaitAnswers waits, briefly, until the requests read before the end of input are answered.
func (c *connection) awaitAnswers() { <-c.drained }

func (c *connection) readLine() (line []byte, err error) {
	tooLong := false
	for {
		part, err := c.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if line == nil && !more && !tooLong {
			return part, err
		}
		if tooLong = tooLong || len(line)+len(part) > maxLineBytes; tooLong {
			line = nil
		} else {
			line = append(line, part...)
		}
		switch {
		case more:
		case tooLong:
			return nil, errLineTooLong
		default:
			return line, err
		}
	}
}

func (c *connection) accept(line []byte) *jsonrpc.Request {
	request, id, err := parseLine(line)
	switch {
	case err != nil && jsontext.Value(line).IsValid():
		c.refuse(id, jsonrpc.CodeInvalidRequest, err)
	case err != nil:
		c.refuse(id, jsonrpc.CodeParseError, err)
	case request != nil && request.IsCall():
		c.unanswered.Add(1)
	}
	return request
}

// refuse does not wait for the host to read, so that the end of input is still noticed.
func (c *connection) refuse(id jsonrpc.ID, code int, cause error) {
	c.log.Warn("line from the host refused", zap.Error(cause))
	if c.unsentRefusals.Add(1) > maxUnsentRefusals {
		c.unsentRefusals.Add(-1)
		return
	}
	c.unanswered.Add(1)
	go func() {
		defer c.noteAnswered()
		defer c.unsentRefusals.Add(-1)
		_ = c.out.write(context.Background(), context.Background(), errorLine(id, code, cause.Error())) // a failure ends the session
	}()
}

func (c *connection) noteAnswered() {
	if c.unanswered.Add(-1) == 0 {
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
}

// finish stops prompts at once, and holds the error back from the SDK, which would cancel the last requests.
func (c *connection) finish(err error) error {
	defer close(c.drained)
	if err == io.EOF {
		c.end(errHostGone)
	} else {
		c.end(fmt.Errorf("reading from the host: %w", err))
	}
	timeout := time.After(lastAnswersTimeout)
	for c.unanswered.Load() > 0 {
		select {
		case <-c.answered:
		case <-timeout:
			return err
		}
	}
	return err
}
