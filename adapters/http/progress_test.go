package http

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// beginPost sends the headers of a request to a route that reads the body and then takes an hour.
func beginPost(t *testing.T, headers string) net.Conn {
	slow := func(w http.ResponseWriter, r *http.Request) error {
		for range 2 { // as the reader of a multipart body does
			if _, err := io.Copy(io.Discard, r.Body); err != nil {
				return err
			}
		}
		time.Sleep(time.Hour)
		return writeJSON(w, http.StatusOK, r.Context().Err() == nil)
	}
	server := check.Must(NewServer(t.Context(), Options{Logger: zap.NewNop(), Routes: []route.Route{{Method: "POST", Path: "/slow", Serve: slow}}}))
	server.server.ConnContext = nil // a pipe has no account
	conn := check.Connect(server.server)
	t.Cleanup(func() { _ = conn.Close() })
	check.Must(io.WriteString(conn, "POST /slow HTTP/1.1\r\nHost: localhost\r\n"+headers+"\r\n\r\n"))
	return conn
}

func readAnswer(t *testing.T, conn net.Conn) string {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check.OK(t, err)
	defer response.Body.Close()
	return response.Status + " " + string(check.Must(io.ReadAll(response.Body)))
}

func TestLimitTimeForABodyThatStalls(t *testing.T) {
	const piped = "Transfer-Encoding: chunked"
	mebibyte := "100000\r\n" + strings.Repeat("a", 1<<20) + "\r\n"
	for _, c := range []struct {
		headers, start string
		want           time.Duration
	}{
		{"Content-Length: 3", "a", 30 * time.Second},
		{piped, "1\r\na\r\n", time.Hour},
		{piped, mebibyte, 30 * time.Second},
		{piped + "\r\nContent-Type: multipart/form-data", mebibyte, time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn, began := beginPost(t, c.headers), time.Now()
			check.Must(io.WriteString(conn, c.start))
			check.Mentions(t, readAnswer(t, conn), "408 Request Timeout", fmt.Sprint(c.want.Seconds(), " s"))
			check.Same(t, time.Since(began), c.want)
		})
	}
}

func TestSlowBodyAndTheWaitAfterItHaveNoDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := beginPost(t, "Content-Length: 3")
		for range 3 {
			time.Sleep(30*time.Second - time.Millisecond)
			check.Must(io.WriteString(conn, "a"))
		}
		check.Same(t, readAnswer(t, conn), "200 OK true\n")
	})
}
