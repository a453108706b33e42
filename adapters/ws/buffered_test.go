package ws

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// replay is an upgrade whose peer sends the given bytes, and hears nothing.
type replay struct {
	*httptest.ResponseRecorder
	net.Conn // for the methods that nothing calls
	sent     io.Reader
}

func (r replay) Read(into []byte) (int, error)  { return r.sent.Read(into) }
func (r replay) Write(data []byte) (int, error) { return len(data), nil }
func (r replay) Close() error                   { return nil }

func (r replay) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return r, bufio.NewReadWriter(bufio.NewReader(r), bufio.NewWriter(r)), nil
}

// messagesIn returns the whole messages in what a peer sent, read by Receive or else by the library alone.
func messagesIn(sent []byte, libraryAlone bool) (messages []string) {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header = http.Header{
		"Upgrade": {"websocket"}, "Connection": {"Upgrade"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"MDEyMzQ1Njc4OWFiY2RlZg=="},
	}
	c := check.Must(accept(replay{ResponseRecorder: httptest.NewRecorder(), sent: bytes.NewReader(sent)}, request))
	defer c.socket.CloseNow() //nolint:errcheck // it has ended already
	receive := c.Receive
	if libraryAlone {
		receive = func() (io.Reader, bool, error) {
			kind, message, err := c.socket.Reader(context.Background())
			return message, kind == websocket.MessageBinary, err
		}
	}
	for {
		message, binary, err := receive()
		if err != nil {
			return messages
		}
		content, err := io.ReadAll(message)
		if err != nil {
			return messages
		}
		messages = append(messages, fmt.Sprint(binary, " ", string(content)))
	}
}

func clientFrame(first byte, payload string) []byte {
	frame := appendHeader(nil, len(payload))
	frame[0], frame[1] = first, frame[1]|0x80
	key := []byte{1, 22, 133, 44}
	frame = append(frame, key...)
	for i := range len(payload) {
		frame = append(frame, payload[i]^key[i%4])
	}
	return frame
}

func mixedFrames() (sent []byte, messages []string) {
	for _, length := range []int{1, 0, 3, 125, 126, 127, 700, 2000, 70000, 5} {
		text := strings.Repeat("abcdefg", length)[:length]
		const ping, firstOfText, lastFragment = 0x89, 0x01, 0x80
		sent = slices.Concat(sent, clientFrame(textFrame, text), clientFrame(binaryFrame, text), clientFrame(ping, "p"),
			clientFrame(firstOfText, text), clientFrame(lastFragment, "!"))
		messages = append(messages, "false "+text, "true "+text, "false "+text+"!")
	}
	return slices.Concat(sent, clientFrame(closeFrame, ""), clientFrame(textFrame, "after the close")), messages
}

func TestPipelinedMessagesOfEveryShapeArriveWholeAndInOrder(t *testing.T) {
	sent, want := mixedFrames()
	check.Same(t, messagesIn(sent, false), want)
}

func FuzzBufferedFrames(f *testing.F) {
	whole := clientFrame(textFrame, "whole")
	f.Add(slices.Concat(whole, whole, clientFrame(0x01, "begun"), whole))
	f.Add(slices.Concat(whole, []byte{textFrame, 5}, []byte("bare!"), whole))
	f.Add(slices.Concat(whole, clientFrame(0xc1, "compressed"), whole, whole[:8]))
	f.Fuzz(func(t *testing.T, sent []byte) { check.Same(t, messagesIn(sent, false), messagesIn(sent, true)) })
}
