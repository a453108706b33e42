package ws

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// dialDrain connects to a socket that reads every message to its end.
func dialDrain(t *testing.T) *websocket.Conn {
	var sockets Server
	conn := check.Connect(&http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = sockets.Detach(w, r, func(conn ports.Conn) {
			for message, _, err := conn.Receive(); err == nil; message, _, err = conn.Receive() {
				_, _ = io.Copy(io.Discard, message) // the next Receive fails too
			}
		})
	})})
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	peer, _, err := websocket.Dial(t.Context(), "ws://localhost", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // the library closes it
	check.OK(t, err)
	t.Cleanup(func() {
		_ = peer.CloseNow()
		sockets.Shutdown(context.Background())
	})
	return peer
}

func TestLimitTimeForALongMessageThatStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, long := dialDrain(t), make([]byte, 100<<10)
		check.OK(t, peer.Write(t.Context(), websocket.MessageBinary, long))
		time.Sleep(time.Hour) // silence between messages is no stall

		message := check.Must(peer.Writer(t.Context(), websocket.MessageBinary))
		check.Must(message.Write(long))
		time.Sleep(30*time.Second - time.Millisecond)
		check.Must(message.Write(long))
		began := time.Now()
		_, _, err := peer.Read(t.Context())
		check.Mentions(t, err, "PolicyViolation", "nothing more of a message came for 30 s")
		check.Same(t, time.Since(began).Truncate(10*time.Second), 30*time.Second)
	})
}

func TestBurstArrivesWholeAndItsBufferGoesBack(t *testing.T) {
	sent := bytes.Repeat([]byte("0123456789"), 4000)
	in := &intake{source: bytes.NewReader(sent[5:]), unread: sent[:5]}
	got := make([]byte, len(sent))
	check.Must(io.ReadFull(iotest.OneByteReader(in), got))
	check.Same(t, got, sent)
	check.Same(t, in.borrowed, nil)
	_, err := in.Read(got)
	check.Same(t, err.Error(), errDropped.Error())
}
