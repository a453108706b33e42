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

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// lastAnswersTimeout lets requests that came just before the end of input be answered.
	lastAnswersTimeout = 50 * time.Millisecond
	// maxUnsentRefusals bounds the goroutines that a host can cause by sending bad lines and reading nothing.
	maxUnsentRefusals = 64
)

var errLineTooLong = errors.New("a line may be " + units.Bytes(maxLineBytes))

// connection is the SDK's transport to the host. It replaces the SDK's own, which
// ends the session on one bad line and cannot give up on a host that does not read.
//
// The SDK calls Read from one goroutine, and Write from any.
type connection struct {
	in         *bufio.Reader
	out        *lineWriter
	endSession context.CancelCauseFunc
	log        *zap.Logger
	cancels    cancellations

	// openRequests counts the requests that have been read, and whose answers have not been written.
	openRequests atomic.Int32
	// allAnswered gets a value whenever openRequests falls to zero.
	allAnswered chan struct{}
	// drained is closed once input has ended, and the last requests have had their time.
	drained        chan struct{}
	unsentRefusals atomic.Int32
}

func newConnection(in io.Reader, out *lineWriter, endSession context.CancelCauseFunc, log *zap.Logger) *connection {
	return &connection{
		in: bufio.NewReader(in), out: out, endSession: endSession, log: log,
		allAnswered: make(chan struct{}, 1), drained: make(chan struct{}),
	}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }
func (c *connection) SessionID() string                               { return "" }
func (c *connection) Close() error                                    { return nil }

// Read returns the host's next request. It answers a bad line itself, and reads on.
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
			c.drain(err)
			return nil, err
		}
	}
}

// Write blocks until the host has read the message. An answer that is too long is
// replaced by an error, and one to a cancelled request is dropped.
func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := messageLine(message)
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.noteAnswered()
		if !c.cancels.finish(response.ID) {
			return nil
		}
		if len(line) >= maxLineBytes {
			line = errorLine(response.ID, jsonrpc.CodeInternalError, "the answer is too long: "+errLineTooLong.Error())
		}
	}
	if err != nil {
		return err
	}
	return c.out.write(context.Background(), context.Background(), line)
}

// readLine returns a line that is valid until the next call. One that is too long is read to its end, and not kept.
func (c *connection) readLine() ([]byte, error) {
	part, err := c.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return part, err
	}
	line, length := bytes.Clone(part), len(part)
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = c.in.ReadSlice('\n')
		length += len(part)
		if length <= maxLineBytes {
			line = append(line, part...)
		}
	}
	if length > maxLineBytes {
		return nil, errLineTooLong
	}
	return line, err
}

// accept returns the request on a line, or nil if there is nothing for the SDK to handle.
func (c *connection) accept(line []byte) *jsonrpc.Request {
	request, id, err := parseLine(line)
	switch {
	case err != nil && jsontext.Value(line).IsValid():
		c.refuse(id, jsonrpc.CodeInvalidRequest, err)
	case err != nil:
		c.refuse(id, jsonrpc.CodeParseError, err)
	case request != nil && request.IsCall():
		c.openRequests.Add(1)
		c.cancels.begin(id)
	case request != nil && request.Method == "notifications/cancelled":
		c.cancels.cancel(request.Params)
	}
	return request
}

// refuse sends an error in the background. If it waited for the host to read, the end of input would go unnoticed.
func (c *connection) refuse(id jsonrpc.ID, code int, cause error) {
	c.log.Warn("line from the host refused", zap.Error(cause))
	if c.unsentRefusals.Add(1) > maxUnsentRefusals {
		c.unsentRefusals.Add(-1)
		return
	}
	c.openRequests.Add(1)
	go func() {
		defer c.noteAnswered()
		defer c.unsentRefusals.Add(-1)
		_ = c.out.write(context.Background(), context.Background(), errorLine(id, code, cause.Error())) // a failure ends the session
	}()
}

func (c *connection) noteAnswered() {
	if c.openRequests.Add(-1) == 0 {
		select {
		case c.allAnswered <- struct{}{}:
		default:
		}
	}
}

// drain handles the end of input. It ends the session at once, so that no more
// prompts are sent. It then waits briefly for open requests to be answered,
// because the SDK cancels them as soon as Read returns its error.
func (c *connection) drain(readErr error) {
	defer close(c.drained)
	if readErr == io.EOF {
		c.endSession(errHostGone)
	} else {
		c.endSession(fmt.Errorf("reading from the host: %w", readErr))
	}
	timeout := time.After(lastAnswersTimeout)
	for c.openRequests.Load() > 0 {
		select {
		case <-c.allAnswered:
		case <-timeout:
			return
		}
	}
}
