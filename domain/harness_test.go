package domain_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// outlet records what a connection does.
type outlet struct {
	sent      []domain.Submission
	pushes    []string
	panics    int
	undropped int
	reserved  int
	// failures are the answers to the next sends.
	failures []error
}

func (o *outlet) NewDraft(string) domain.Draft {
	o.undropped++
	return &draft{outlet: o}
}

func (o *outlet) Push(message []byte) error {
	o.pushes = append(o.pushes, string(message))
	return nil
}

func (o *outlet) Reserve(bytes int) error {
	o.reserved += bytes
	return nil
}

func (*outlet) NotSent(string, string, error) {}

func (o *outlet) Panicked(string, any) { o.panics++ }

func (o *outlet) texts() (texts []string) {
	for _, submission := range o.sent {
		texts = append(texts, submission.Text)
	}
	return texts
}

type draft struct {
	bytes.Buffer
	*outlet
	sealed domain.Submission
}

func (d *draft) Attach(string, string) (io.Writer, error) { return io.Discard, nil }
func (d *draft) Queued() bool                             { return false }
func (d *draft) Discard()                                 { d.undropped-- }

func (d *draft) Seal(submission domain.Submission) error {
	d.sealed = submission
	d.sealed.Text = d.String() + submission.Text
	if d.sealed.Text == "" {
		return domain.ErrEmptyPrompt
	}
	return submission.Check()
}

func (d *draft) Send() (string, error) {
	if len(d.failures) > 0 {
		err := d.failures[0]
		d.failures = d.failures[1:]
		if err != nil {
			return "", err
		}
	}
	d.sent = append(d.sent, d.sealed)
	return fmt.Sprint("p", len(d.sent)), nil
}

type connection struct {
	*domain.Connection
	*outlet
}

func unconnected(format domain.Format) connection {
	o := &outlet{}
	return connection{domain.NewConnection(map[string]domain.Format{"f": format}, o), o}
}

func connect(format domain.Format, helloMeta string) connection {
	c := unconnected(format)
	if ack := c.Receive(domain.Envelope{Kind: "hello", Format: "f", Meta: []byte(helloMeta)}.Frame(nil), nil); !ack.OK {
		panic(ack.Error)
	}
	return c
}

func (c connection) send(thread, payload string) domain.Ack {
	return c.Receive(domain.Envelope{Kind: "data", ThreadID: thread}.Frame([]byte(payload)), nil)
}

func (c connection) finish(thread, payload string) domain.Ack {
	return c.Receive(domain.Envelope{Kind: "data", ThreadID: thread, Fin: true}.Frame([]byte(payload)), nil)
}

func rawFrame(header, payload string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(header))), header+payload...)
}

// flags names what is set in a reply, such as "ok closed".
func flags(ack domain.Ack) string {
	var set []string
	for _, f := range []struct {
		name string
		on   bool
	}{{"ok", ack.OK}, {"refused", ack.Error != ""}, {"closed", ack.Closed}, {"unsent", ack.Sent != nil}, {"retry", ack.Retry}, {"pending", ack.Pending}, {"fatal", ack.Fatal}} {
		if f.on {
			set = append(set, f.name)
		}
	}
	return strings.Join(set, " ")
}

func wantAck(t *testing.T, ack domain.Ack, want string, mentions ...string) {
	t.Helper()
	if got := flags(ack); got != want {
		t.Fatalf("reply is %q, want %q: %s", got, want, ack.Encode())
	}
	check.Mentions(t, ack.Error, mentions...)
}

// mailbox collects the messages to one page.
type mailbox struct{ messages []string }

func (m *mailbox) send(message []byte) { m.messages = append(m.messages, string(message)) }

func (m *mailbox) take() string {
	all := strings.Join(m.messages, "\n")
	m.messages = nil
	return all
}
