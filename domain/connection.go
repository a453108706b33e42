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

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxOpenThreads     = 4096
	maxLifetimeThreads = 1_000_000
)

// Outlet is all that a [Connection] does to the world.
type Outlet interface {
	// NewDraft begins a prompt for a thread.
	NewDraft(threadID string) Draft
	// Push queues a message for the client.
	Push(message []byte) error
	// Reserve accounts for bytes that a codec buffers. A negative count gives them back.
	Reserve(bytes int) error
	// NotSent reports that a thread, or a part of it, has come to nothing, where no refusal tells of that. cause may be nil.
	NotSent(threadID, what string, cause error)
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
	tabID  string

	open map[string]*Thread
	// ended holds the id of every thread that has ended, since an id may not be used again. It
	// keeps digests, so that long ids take no more memory than short ones.
	ended map[[16]byte]struct{}
	// hasClosedThreads is set, from any goroutine, when a processor closes its thread between
	// frames. Only the driving goroutine may touch open, so it ends such threads at the next frame.
	hasClosedThreads atomic.Bool

	// payload is the current frame's. It is reused, so that a frame allocates nothing.
	payload payload
	// lastHeader and lastEnvelope are the latest valid envelope, before and after parsing.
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
	if c.hasClosedThreads.Load() {
		c.endClosedThreads()
	}
	c.payload = payload{rest: rest, size: len(head), outlet: c.outlet}
	ack := c.dispatch(head)
	c.payload.discardRest()
	if c.payload.readErr != nil {
		// A processor may have sent a prompt before the read failed, so the reply keeps its id.
		failure := fatalAck(c.payload.readErr)
		failure.ThreadID, failure.PromptID = ack.ThreadID, ack.PromptID
		return failure
	}
	return ack
}

// Abandon ends every open thread without sending its prompt.
func (c *Connection) Abandon() {
	c.endClosedThreads()
	for _, thread := range c.open {
		c.endThread(thread)
	}
}

// dispatch takes the first frame as the hello, and passes each later one to its thread.
func (c *Connection) dispatch(head []byte) Ack {
	envelope, err := c.decode(head)
	if c.hello.Kind == "" {
		if err == nil {
			err = c.acceptHello(envelope)
		}
		if err != nil {
			return fatalAck(err)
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
		thread, err = c.openThread(envelope.ThreadID)
		if err != nil {
			return c.refuse(envelope.ThreadID, err)
		}
	}
	ack := thread.receive(envelope, &c.payload)
	if ack.Closed {
		c.endThread(thread)
	}
	return ack
}

// decode returns a frame's envelope, and points c.payload at what follows it. A thread's
// frames mostly repeat their envelope byte for byte, so one that equals the last is not parsed
// again (BenchmarkFrameDecode).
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

func (c *Connection) acceptHello(hello Envelope) error {
	if hello.Kind != "hello" {
		return errors.New(`the first frame must be a hello: {"v":1,"kind":"hello","format":"text-concat"}`)
	}
	format := c.formats[hello.Format]
	if format.newHandler == nil {
		known := strings.Join(slices.Sorted(maps.Keys(c.formats)), ", ")
		return fmt.Errorf("unknown format %.100q; the formats are %s", hello.Format, known)
	}
	c.hello, c.format, c.page = hello, format, pageContextOf(hello.Meta)
	c.tabID = tabIDOf(hello.Meta)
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
	}
	return checkKey(envelope.IdempotencyKey)
}

func (c *Connection) openThread(id string) (*Thread, error) {
	thread := &Thread{id: id, digest: digest(id), connection: c}
	if _, ended := c.ended[thread.digest]; ended {
		return nil, errThreadClosed
	}
	if c.outOfThreadIDs() {
		return nil, overLimit("a connection may have %s threads in its life; open a new one", units.Count(maxLifetimeThreads))
	}
	if len(c.open) >= maxOpenThreads {
		return nil, overLimit("a connection may have %s threads open", units.Count(maxOpenThreads))
	}
	c.open[id] = thread
	return thread, nil
}

func (c *Connection) outOfThreadIDs() bool { return len(c.open)+len(c.ended) >= maxLifetimeThreads }

// refuse answers a frame that never reached a processor. In a strict format it also ends the
// frame's thread, even one that is not open yet, so that later frames cannot send a prompt
// that lacks this one.
func (c *Connection) refuse(threadID string, err error) Ack {
	ack := refusalAck(threadID, err)
	if threadID == "" || !c.format.Strict {
		return ack
	}
	ack.Closed = true
	if thread := c.open[threadID]; thread != nil {
		c.endThread(thread)
	} else if !c.outOfThreadIDs() {
		c.ended[digest(threadID)] = struct{}{}
	}
	return ack
}

func (c *Connection) endThread(thread *Thread) {
	delete(c.open, thread.id)
	c.ended[thread.digest] = struct{}{}
	thread.end()
}

// endClosedThreads ends the threads that their processors closed between frames.
func (c *Connection) endClosedThreads() {
	c.hasClosedThreads.Store(false)
	for _, thread := range c.open {
		if thread.readyToEnd() {
			c.endThread(thread)
		}
	}
}

func digest(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:16])
}
