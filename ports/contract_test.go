package ports_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ffmpeg"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ws"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bothSides holds a port's real adapter and its fake to one contract.
func bothSides[Side any](t *testing.T, adapter, fake func(*testing.T) Side, contract func(*testing.T, Side)) {
	t.Run("real", func(t *testing.T) { contract(t, adapter(t)) })
	t.Run("fake", func(t *testing.T) { contract(t, fake(t)) })
}

type sinkSide struct {
	ports.PromptSink
	becomeReady func()
	next        func() string
}

// noTools is enough of a backend for a host that calls no tool.
type noTools struct{ mcp.Backend }

func (noTools) AddedTools() []mcptool.Tool          { return nil }
func (noTools) AddedInstructions() string           { return "" }
func (noTools) ListedToolsChanged() <-chan struct{} { return nil }

func realSink(t *testing.T) sinkSide {
	host := mcp.NewServer(mcp.Options{})
	stdin, toServer := io.Pipe()
	fromServer, stdout, err := os.Pipe()
	check.OK(t, err)
	t.Cleanup(func() { _, _, _ = toServer.Close(), stdout.Close(), fromServer.Close() })
	go func() { _ = host.Serve(context.Background(), noTools{}, stdin, stdout) }()
	lines := bufio.NewReader(fromServer)
	return sinkSide{host, func() {
		_, _ = io.WriteString(toServer, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`+"\n"+`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
		check.Must(lines.ReadBytes('\n'))
	}, func() string {
		var line struct{ Params struct{ Content string } }
		check.OK(t, json.Unmarshal(check.Must(lines.ReadBytes('\n')), &line))
		return line.Params.Content
	}}
}

func fakeSink(t *testing.T) sinkSide {
	sink := &fake.Sink{}
	sink.Pause()
	return sinkSide{sink, sink.Resume, func() string { return check.Must(sink.Next(t.Context())).Content }}
}

func TestPromptSink(t *testing.T) {
	bothSides(t, realSink, fakeSink, func(t *testing.T, sink sinkSide) {
		givenUp, giveUp := context.WithCancel(t.Context())
		giveUp()
		check.Same(t, sink.SendPrompt(givenUp, domain.Prompt{Content: "while not ready"}), context.Canceled)
		early := make(chan error)
		go func() { early <- sink.SendPrompt(t.Context(), domain.Prompt{Content: "early"}) }()
		sink.becomeReady()
		check.OK(t, <-early)
		check.Same(t, sink.SendPrompt(givenUp, domain.Prompt{Content: "while ready"}), context.Canceled)
		check.OK(t, sink.SendPrompt(t.Context(), domain.Prompt{Content: "é\n<&>"}))
		check.Same(t, []string{sink.next(), sink.next()}, []string{"early", "é\n<&>"})
	})
}

type connSide struct {
	ports.Conn
	sendText func(string)
	// dropAfter begins a binary message with text, and drops the connection in the middle of it.
	dropAfter func(text string)
	receive   func() ([]byte, error)
}

func realConn(t *testing.T) connSide {
	var sockets ws.Server
	accepted := make(chan ports.Conn)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = sockets.Detach(w, r, func(conn ports.Conn) {
			accepted <- conn
			<-t.Context().Done()
		})
	}))
	peer, _, err := websocket.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // the library closes it
	check.OK(t, err)
	peer.SetReadLimit(-1)
	t.Cleanup(func() {
		_ = peer.CloseNow()
		sockets.Shutdown(context.Background())
		server.Close()
	})
	return connSide{<-accepted, func(text string) { check.OK(t, peer.Write(t.Context(), websocket.MessageText, []byte(text))) }, func(text string) {
		check.Must(io.WriteString(check.Must(peer.Writer(t.Context(), websocket.MessageBinary)), text))
		peer.CloseRead(t.Context())
		check.OK(t, peer.Ping(t.Context())) // the fragment has been read
		_ = peer.CloseNow()
	}, func() ([]byte, error) {
		_, message, err := peer.Read(t.Context())
		return message, err
	}}
}

type failing struct{}

func (failing) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func fakeConn(t *testing.T) connSide {
	conn, peer := fake.Pipe()
	return connSide{conn, peer.SendText, func(text string) { peer.SendBinary(io.MultiReader(strings.NewReader(text), failing{})) }, func() ([]byte, error) { return peer.Receive(t.Context()) }}
}

func TestConnKeepsOrderAndClosesAfterWhatIsQueued(t *testing.T) {
	bothSides(t, realConn, fakeConn, func(t *testing.T, conn connSide) {
		conn.sendText("in")
		message, binary, err := conn.Receive()
		check.OK(t, err)
		check.Same(t, string(check.Must(io.ReadAll(message))), "in")
		check.Same(t, binary, false)
		check.OK(t, conn.Send([]byte("one")))
		check.OK(t, conn.Send([]byte("two")))
		conn.Close(1008, "the reason"+strings.Repeat("é", 100))
		conn.Close(1000, "too late")
		check.Mentions(t, conn.Send([]byte("three")), "the reason")
		check.Same(t, string(check.Must(conn.receive())), "one")
		check.Same(t, string(check.Must(conn.receive())), "two")
		_, err = conn.receive()
		check.Mentions(t, err, "the reason")
		_, _, err = conn.Receive()
		check.Mentions(t, err, "closed by the server")
	})
}

func TestConnCarriesMessagesOfEverySize(t *testing.T) {
	bothSides(t, realConn, fakeConn, func(t *testing.T, conn connSide) {
		sizes := []int{0, 1, 125, 126, 127, 65_526, 65_527, 65_535, 65_536, 3, 1 << 20, 2}
		for _, size := range sizes {
			check.OK(t, conn.Send([]byte(strings.Repeat("x", size))))
		}
		for _, size := range sizes {
			check.Same(t, string(check.Must(conn.receive())), strings.Repeat("x", size))
		}
	})
}

func TestConnNeverPassesHalfAMessageAsWhole(t *testing.T) {
	bothSides(t, realConn, fakeConn, func(t *testing.T, conn connSide) {
		outcome := make(chan error)
		go func() {
			message, _, err := conn.Receive()
			if err != nil {
				t.Error(err)
			} else {
				_, err = io.ReadAll(message)
			}
			outcome <- err
		}()
		conn.dropAfter("half")
		if <-outcome == nil {
			t.Fatal("the message ended cleanly")
		}
	})
}

func TestLimitConnQueue(t *testing.T) {
	bothSides(t, realConn, fakeConn, func(t *testing.T, conn connSide) {
		message, queued := make([]byte, 1<<20), 0
		var err error
		for err = conn.Send(message); err == nil && queued < 64; err = conn.Send(message) {
			queued++
		}
		check.Mentions(t, err, "32 MiB")
		if queued < 32 {
			t.Fatalf("dropped after %d MiB", queued)
		}
	})
}

func TestRegistry(t *testing.T) {
	bothSides(t, func(t *testing.T) ports.Registry { return registry.New(t.TempDir()) }, func(*testing.T) ports.Registry { return &fake.Registry{} },
		func(t *testing.T, entries ports.Registry) {
			check.Same(t, len(check.Must(entries.List())), 0)
			check.OK(t, entries.Remove(1))
			want := []domain.ServerInfo{{PID: 9, Port: 1, Tag: "é \"<>"}, {PID: 10, Port: 2, Schema: 2, Kind: "debug"}}
			for _, info := range []domain.ServerInfo{{PID: 10, Port: 7}, want[1], want[0], {PID: 11, Port: 3}} {
				check.OK(t, entries.Add(info))
			}
			check.OK(t, entries.Remove(11))
			check.Same(t, check.Must(entries.List()), want)
		})
}

type storeSide struct {
	ports.AttachmentStore
	files func() map[string][]byte
	// afterCrash counts the files that the next server would find if this one were killed now.
	afterCrash func() int
}

func realStore(t *testing.T) storeSide {
	dir := t.TempDir()
	store := attachments.Open(dir)
	t.Cleanup(func() { check.OK(t, store.Close()) })
	return storeSide{store, func() map[string][]byte {
		files := map[string][]byte{}
		for _, path := range check.Must(filepath.Glob(filepath.Join(dir, ".aiui-cache", "attachments", "*"))) {
			files[path] = check.Must(os.ReadFile(path))
		}
		return files
	}, func() int {
		copied := t.TempDir() // nobody holds the locks of a copy
		check.OK(t, os.CopyFS(copied, os.DirFS(dir)))
		check.OK(t, attachments.Open(copied).Close())
		return len(check.Must(os.ReadDir(filepath.Join(copied, ".aiui-cache", "attachments"))))
	}}
}

func fakeStore(*testing.T) storeSide {
	store := &fake.Store{}
	return storeSide{store, store.Files, func() int {
		store.Crash()
		return len(store.Files())
	}}
}

func TestAttachmentStore(t *testing.T) {
	bothSides(t, realStore, fakeStore, func(t *testing.T, store storeSide) {
		kept, dropped := check.Must(store.Create()), check.Must(store.Create())
		for _, part := range []string{"one ", "two"} {
			check.Must(io.WriteString(kept, part))
			check.Must(io.WriteString(dropped, part))
		}
		check.Same(t, string(check.Must(io.ReadAll(io.NewSectionReader(kept, 4, 99)))), "two")
		check.Same(t, len(store.files()), 0)

		dropped.Discard()
		path := check.Must(kept.Commit(".txt"))
		check.Same(t, filepath.Ext(path), ".txt")
		check.Same(t, store.files(), map[string][]byte{path: []byte("one two")})
		stored := check.Must(store.Read(path))
		check.Same(t, string(check.Must(io.ReadAll(stored))), "one two")
		check.OK(t, stored.Close())
		_, writeErr := kept.Write([]byte("late"))
		_, commitErr := dropped.Commit(".txt")
		check.Same(t, writeErr, os.ErrClosed)
		check.Same(t, commitErr, os.ErrClosed)
		kept.Discard()
		kept.Discard()
		check.Same(t, len(store.files()), 0)
		_, err := store.Read(path)
		check.Same(t, errors.Is(err, os.ErrNotExist), true)
	})
}

func TestAttachmentStoreDropsProvisionalFilesAfterACrash(t *testing.T) {
	bothSides(t, realStore, fakeStore, func(t *testing.T, store storeSide) {
		commit := func() string { return check.Must(check.Must(store.Create()).Commit(".webm")) }
		unmark := store.MarkProvisional(commit())
		unmark()
		check.Same(t, store.afterCrash(), 1)
		store.MarkProvisional(commit())
		check.Same(t, store.afterCrash(), 1)
	})
}

func TestAttachmentStoreRemovesAFileOnlyOnceItIsReleased(t *testing.T) {
	bothSides(t, realStore, fakeStore, func(t *testing.T, store storeSide) {
		var uploads []ports.Upload
		var paths []string
		for range 4 {
			uploads = append(uploads, check.Must(store.Create()))
			paths = append(paths, check.Must(uploads[len(uploads)-1].Commit(".txt")))
		}
		uploads[0].Release()
		check.OK(t, store.Remove(paths[:3]))
		check.OK(t, store.Remove(paths[:3]))
		check.Same(t, len(store.files()), 3)
		uploads[1].Release()
		uploads[3].Release()
		check.Same(t, slices.Sorted(maps.Keys(store.files())), slices.Sorted(slices.Values(paths[2:])))
		check.Same(t, store.afterCrash(), 1)
	})
}

// decoderSide has a file with three scenes and a sound, and no recogniser until setRecogniser.
type decoderSide struct {
	ports.MediaDecoder
	path          string
	setRecogniser func(hears string)
}

func realDecoder(t *testing.T) decoderSide {
	shell := check.Needs(t, "sh")
	path := check.Recording(t, "-f lavfi -i color=red:s=32x32:d=1[a];color=lime:s=32x32:d=1[b];color=blue:s=32x32:d=1[c];[a][b][c]concat=n=3 -f lavfi -i sine=d=3 -f webm")
	var recogniser []string
	return decoderSide{ffmpeg.New(func() []string { return recogniser }), path, func(hears string) { recogniser = []string{shell, "-c", `echo "$0"`, hears} }}
}

func fakeDecoder(*testing.T) decoderSide {
	decoder := &fake.MediaDecoder{}
	decoder.See(ports.VideoFrame{Seconds: 0.5}, ports.VideoFrame{Seconds: 1.5}, ports.VideoFrame{Seconds: 2.5})
	return decoderSide{decoder, "/recording", decoder.Hear}
}

func TestMediaDecoder(t *testing.T) {
	bothSides(t, realDecoder, fakeDecoder, func(t *testing.T, side decoderSide) {
		check.Same(t, side.CanTranscribe(), false)
		_, err := side.Transcribe(t.Context(), side.path)
		check.Mentions(t, err, "no speech recogniser")
		side.setRecogniser("move the legend")
		check.Same(t, side.CanTranscribe(), true)
		check.Same(t, check.Must(side.Transcribe(t.Context(), side.path)), "move the legend")

		if limit := side.MaxTranscribeTime(); limit < 30*time.Second {
			t.Errorf("a transcription gets only %s", limit)
		}

		var seconds []int
		for _, frame := range check.Must(side.Frames(t.Context(), side.path, 8)) {
			seconds = append(seconds, int(frame.Seconds))
		}
		check.Same(t, seconds, []int{0, 1, 2})
		check.Same(t, len(check.Must(side.Frames(t.Context(), side.path, 2))), 2)
		check.Same(t, len(check.Must(side.Frames(t.Context(), side.path, 0))), 0)

		left := errors.New("the sender left")
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(left)
		_, err = side.Transcribe(ctx, side.path)
		check.Same(t, errors.Is(err, left), true)
		_, err = side.Frames(ctx, side.path, 8)
		check.Same(t, errors.Is(err, left), true)
	})
}
