package check

import (
	"net"
	"net/http"
)

// Connect serves one connection in memory, which a fake clock can time, and returns the client's end.
func Connect(server *http.Server) net.Conn {
	ours, theirs := net.Pipe()
	_ = server.Serve(&singleListener{Conn: theirs}) // it returns at the second Accept, and the connection carries on
	return ours
}

type singleListener struct {
	net.Conn
	accepted bool
}

func (l *singleListener) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.Conn, nil
}

func (l *singleListener) Addr() net.Addr { return l.LocalAddr() }
func (l *singleListener) Close() error   { return nil }
