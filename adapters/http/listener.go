package http

import (
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const maxConnections = 2048

func tooMany() string {
	return "over the limit: the server has " + units.Count(maxConnections) + " connections open"
}

// limitedListener answers a connection past the limit at once, where waiting in the backlog would tell it nothing.
type limitedListener struct {
	*net.TCPListener
	log  *zap.Logger
	open atomic.Int32
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if l.open.Add(1) <= maxConnections {
			return &countedConn{TCPConn: conn, release: sync.OnceFunc(func() { l.open.Add(-1) })}, nil
		}
		l.open.Add(-1)
		l.log.Warn("connection refused", zap.String("error", tooMany()))
		go turnAway(conn)
	}
}

func turnAway(conn *net.TCPConn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(lingerTimeout))
	// Wait for the request first: a client that is answered sooner reports a broken connection.
	_, _ = conn.Read(make([]byte, 1))
	body := `{"ok":false,"error":"` + tooMany() + `"}`
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", len(body), body)
	_ = conn.CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
}

type countedConn struct {
	*net.TCPConn
	release func()
}

func (c *countedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}
