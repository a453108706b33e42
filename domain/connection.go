package domain

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	maxOpenThreads     = 4096
	maxThreadsLifetime = 1_000_000
)

// Outlet is all that a [Connection] does to the world.
type Outlet interface {
	// NewDraft begins a prompt for a thread.
	NewDraft(threadID string) Draft
	// Push queues a message for the client.
	Push(message []byte) error
	// Reserve accounts for bytes that a codec buffers. A negative count gives them back.
	Reserve(bytes int) error
	// Panicked reports a panic in a format's code, on the goroutine that recovered it.
	Panicked(threadID string, cause any)
}

// Connection is the state machine of one /ws connection: a hello, then data
// frames on interleaved threads. One goroutine drives it.
type Connection struct {
	formats map[string]Format
	outlet  Outlet

	hello  Envelope
	format Format
	page   pageContext

	open map[string]*Thread
	// ended holds digests, so a million long ids cost no more than short ones.
	ended    map[[16]byte]struct{}
	sweepDue atomic.Bool // a thread was closed between its frames

	payload      payload
	lastHeader   []byte
	lastEnvelope Envelope
}

// NewConnection returns a connection that awaits its hello.
func NewConnection(formats map[string]Format, outlet Outlet) *Connection {
	return &Connection{formats: formats, outlet: outlet, open: map[string]*Thread{}, ended: map[[16]byte]struct{}{}}
}

// Hello returns the accepted hello, which is zero until there is one.
func (c *Connection) Hello() Envelope { return c.hello }

// Receive handles one binary message and returns its reply. head is the whole
// message if rest is nil, and otherwise at least its first 64 KiB and 4 bytes.
// After a fatal reply, only Abandon may be called.
func (c *Connection) Receive(head []byte, rest io.Reader) Ack {
	if c.sweepDue.Load() {
		c.sweep()
	}
	c.payload = payload{rest: rest, size: len(head), outlet: c.outlet}
	ack := c.dispatch(head)
	c.payload.skip()
	if c.payload.broken != nil {
		broken := fatal(c.payload.broken)
		broken.ThreadID, broken.PromptID = ack.ThreadID, ack.PromptID
		return broken
	}
	return ack
}

// Abandon ends every open thread without sending its prompt, and returns how many there were.
func (c *Connection) Abandon() int {
	c.sweep()
	abandoned := len(c.open)
	for _, thread := range c.open {
		c.end(thread)
	}
	return abandoned
}

func (c *Connection) dispatch(head []byte) Ack {
	envelope, err := c.decode(head)
	if c.hello.Kind == "" {
		if err == nil {
			err = c.greet(envelope)
		}
		if err != nil {
			return fatal(err)
		}
		return Ack{OK: true}
	}
	if err == nil {
		err = checkData(envelope)
	}
	if err != nil {
		return c.refuse(envelope.ThreadID, err)
	}
	thread := c.open[envelope.ThreadID]
	if thread == nil {
		if thread, err = c.begin(envelope.ThreadID); err != nil {
			return c.refuse(envelope.ThreadID, err)
		}
	}
	ack := thread.receive(envelope, &c.payload)
	if ack.Closed {
		c.end(thread)
	}
	return ack
}

// decode parses an envelope only when it differs from the one before: a
// thread's frames mostly repeat theirs byte for byte (BenchmarkFrameDecode).
func (c *Connection) decode(head []byte) (Envelope, error) {
	header, body, err := splitFrame(head)
	if err != nil {
		return Envelope{}, err
	}
	c.payload.head = body
	if len(header) > 0 && bytes.Equal(header, c.lastHeader) {
		return c.lastEnvelope, nil
	}
	envelope, err := parseEnvelope(header)
	if err == nil {
		c.lastHeader, c.lastEnvelope = append(c.lastHeader[:0], header...), envelope
	}
	return envelope, err
}

func (c *Connection) greet(hello Envelope) error {
	if hello.Kind != "hello" {
		return errors.New(`the first frame must be a hello: {"v":1,"kind":"hello","format":"text-concat"}`)
	}
	format := c.formats[hello.Format]
	if format.open == nil {
		known := strings.Join(slices.Sorted(maps.Keys(c.formats)), ", ")
		return fmt.Errorf("unknown format %.100q; the formats are %s", hello.Format, known)
	}
	c.hello, c.format, c.page = hello, format, pageContextOf(hello.Meta)
	return nil
}

func checkData(envelope Envelope) error {
	switch {
	case envelope.Kind == "hello":
		return errors.New("this connection has had its hello")
	case envelope.Kind != "data":
		return errors.New(`malformed envelope: "kind" must be "data"`)
	case envelope.ThreadID == "":
		return errors.New(`a data frame needs a "threadId" that is a non-empty string`)
	case len(envelope.IdempotencyKey) > maxKeyBytes:
		return overLimit("an idempotency key may be 256 bytes")
	}
	return nil
}

func (c *Connection) begin(id string) (*Thread, error) {
	thread := &Thread{id: id, digest: digest(id), connection: c}
	if _, ended := c.ended[thread.digest]; ended {
		return nil, errThreadClosed
	}
	if c.spent() {
		return nil, overLimit("a connection may have 1,000,000 threads in its life; open a new one")
	}
	if len(c.open) >= maxOpenThreads {
		return nil, overLimit("a connection may have 4,096 threads open")
	}
	c.open[id] = thread
	return thread, nil
}

func (c *Connection) spent() bool { return len(c.open)+len(c.ended) >= maxThreadsLifetime }

// refuse answers a frame that reached no processor. In a strict format that fails its thread.
func (c *Connection) refuse(threadID string, err error) Ack {
	ack := refusal(threadID, err)
	if threadID == "" || !c.format.Strict {
		return ack
	}
	ack.Closed = true
	if thread := c.open[threadID]; thread != nil {
		c.end(thread)
	} else if !c.spent() {
		c.ended[digest(threadID)] = struct{}{}
	}
	return ack
}

func (c *Connection) end(thread *Thread) {
	delete(c.open, thread.id)
	c.ended[thread.digest] = struct{}{}
	thread.end()
}

func (c *Connection) sweep() {
	c.sweepDue.Store(false)
	for _, thread := range c.open {
		if thread.finished() {
			c.end(thread)
		}
	}
}

func digest(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:16])
}
