//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
)

// A client's role is its number modulo roles.
const (
	postRole = iota
	socketRole
	formRole
	uploadRole
	dropRole
	pageRole
	busRole
	stallRole
	roles
)

type sender struct {
	*client.Client
	book         *book
	number, port int
	sequence     int
}

// run repeats the client's role until ctx ends. What it has begun, it finishes.
func (s *sender) run(ctx context.Context) {
	random := rand.New(rand.NewPCG(1, uint64(s.number)))
	act := []func(context.Context){s.post, s.stream, s.form, s.upload, s.drop, s.page, s.bus, s.stall}[s.number%roles]
	for pause(ctx, time.Duration(random.IntN(400))*time.Millisecond) {
		act(ctx)
	}
}

func (s *sender) next() string {
	s.sequence++
	return fmt.Sprintf("%d %d %s", s.number, s.sequence, strings.Repeat("é", 500))
}

// fileFor returns the content of the file that goes with a prompt's text.
func fileFor(text string) string { return strings.Repeat(text, 200) }

func (s *sender) post(context.Context) {
	text := s.next()
	_, err := s.Send(context.Background(), client.Prompt{Text: text})
	s.book.record(text, err)
}

func (s *sender) form(context.Context) {
	text := s.next()
	_, err := s.Send(context.Background(), client.Prompt{Text: text, Files: []client.File{{Content: strings.NewReader(fileFor(text))}}})
	s.book.record(text, err)
}

func (s *sender) stream(context.Context) {
	ctx := context.Background()
	stream := must(s.Connect(ctx, client.StreamOptions{ExpectsReplies: true}))
	defer stream.Close()
	for range 5 {
		text, thread := s.next(), stream.OpenThread("")
		must(thread.Send(ctx, map[string]string{"text": text[:3]}))
		_, err := thread.Finish(ctx, map[string]string{"text": text[3:]})
		if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Retry {
			_, err = thread.Finish(ctx, map[string]string{"text": "ignored"})
		}
		s.book.record(text, err)
	}
}

func (s *sender) beginUpload(ctx context.Context, content string) (*client.Stream, *client.Thread) {
	stream := must(s.Connect(ctx, client.StreamOptions{Format: "attachments"}))
	thread := stream.OpenThread("")
	if err := thread.Attach(ctx, client.File{Content: strings.NewReader(content)}); err != nil {
		panic(err)
	}
	return stream, thread
}

func (s *sender) upload(context.Context) {
	text := s.next()
	stream, thread := s.beginUpload(context.Background(), fileFor(text))
	defer stream.Close()
	_, err := thread.Finish(context.Background(), []byte(text))
	s.book.record(text, err)
}

// drop leaves in mid-upload or, every other time, without waiting for the reply to its fin.
func (s *sender) drop(context.Context) {
	text := s.next()
	stream, thread := s.beginUpload(context.Background(), fileFor(text))
	defer stream.Close()
	err := errors.New("abandoned")
	if s.sequence%2 == 0 {
		impatient, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
		defer cancel()
		_, err = thread.Finish(impatient, []byte(text))
	}
	s.book.record(text, err)
}

func (s *sender) page(ctx context.Context) {
	echo := client.Tool{Name: "echo", Run: func(_ context.Context, args json.RawMessage) (any, error) { return args, nil }}
	defer must(s.OfferTools(context.Background(), fmt.Sprint("page", s.number), echo)).Close()
	pause(ctx, 2*time.Second)
}

func (s *sender) bus(ctx context.Context) {
	session := must(s.JoinSession(context.Background(), client.SessionOptions{Role: "app"}))
	defer session.Close()
	for i := 0; i < 20 && pause(ctx, 200*time.Millisecond); i++ {
		err := errors.Join(session.Set(context.Background(), "shared", s.number), session.Publish(context.Background(), "news", strings.Repeat("n", 16<<10)))
		if err != nil {
			panic(fmt.Sprint("a view that reads was dropped: ", err))
		}
	}
}

// stall joins the bus and never reads.
func (s *sender) stall(ctx context.Context) {
	socket, _, err := websocket.Dial(context.Background(), fmt.Sprintf("ws://127.0.0.1:%d/session", s.port), nil) //nolint:bodyclose // the library closes it
	if err != nil {
		panic(err)
	}
	_ = socket.Write(context.Background(), websocket.MessageText, []byte(`{"type":"hello"}`))
	<-ctx.Done()
	_ = socket.CloseNow()
}
