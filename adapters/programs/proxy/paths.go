package proxy

import (
	"bufio"
	"bytes"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// escapingListener accepts connections as [escapingConn].
type escapingListener struct{ net.Listener }

func (l escapingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &escapingConn{Conn: conn, source: bufio.NewReader(conn)}, nil
}

// escapingConn writes each "%" in a request's path as "%25". net/http would refuse a path such as /50%-off, and
// has no option against that. It now decodes every path to the bytes that the browser sent.
//
// The connection follows the framing of HTTP/1.1 only to know where a request begins. The server still checks it.
type escapingConn struct {
	net.Conn
	source *bufio.Reader

	next    linePurpose
	line    []byte // the line so far, which outlasts a read that a deadline ends
	ready   []byte // lines that the server has yet to read
	body    uint64 // bytes that pass before the next line
	length  uint64 // the request's Content-Length
	chunked bool
}

type linePurpose int

const (
	requestLine linePurpose = iota
	headerLine
	chunkSizeLine
	noMoreLines // after an upgrade, or something that the server will refuse
)

func (c *escapingConn) Read(into []byte) (int, error) {
	for len(c.ready) == 0 {
		if c.next == noMoreLines {
			return c.source.Read(into)
		}
		if c.body > 0 {
			n, err := c.source.Read(into[:min(uint64(len(into)), c.body)])
			c.body -= uint64(n)
			return n, err
		}
		if err := c.readLine(); err != nil {
			return 0, err
		}
	}
	n := copy(into, c.ready)
	c.ready = c.ready[n:]
	return n, nil
}

func (c *escapingConn) readLine() error {
	piece, err := c.source.ReadSlice('\n')
	c.line = append(c.line, piece...)
	switch {
	case len(c.line) > 2*http.DefaultMaxHeaderBytes:
		c.passAll()
	case err == nil:
		c.ready, c.line = c.follow(c.line), c.line[:0]
	case err != bufio.ErrBufferFull:
		return err
	}
	return nil
}

// follow notes what comes after a line, and returns the line as the server is to read it.
func (c *escapingConn) follow(line []byte) []byte {
	text := bytes.TrimSpace(line)
	switch c.next {
	case requestLine:
		if len(text) == 0 {
			return line
		}
		c.next = headerLine
		if path, _, _ := bytes.Cut(line, []byte("?")); bytes.IndexByte(path, '%') >= 0 {
			return append(bytes.ReplaceAll(path, []byte("%"), []byte("%25")), line[len(path):]...)
		}
	case headerLine:
		c.followHeader(text)
	case chunkSizeLine:
		digits, _, _ := strings.Cut(string(text), ";")
		size, _ := strconv.ParseUint(strings.TrimSpace(digits), 16, 63) // the server refuses a bad one
		if size == 0 {
			c.next = headerLine // trailers have the form of headers
		} else {
			c.body = size + uint64(len("\r\n"))
		}
	}
	return line
}

func (c *escapingConn) followHeader(text []byte) {
	name, value, _ := bytes.Cut(text, []byte(":"))
	switch {
	case bytes.EqualFold(name, []byte("Content-Length")):
		c.length, _ = strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 63) // the server refuses a bad one
	case bytes.EqualFold(name, []byte("Transfer-Encoding")):
		c.chunked = true // the server refuses any other coding
	case len(text) > 0:
	case c.chunked:
		c.next, c.length, c.chunked = chunkSizeLine, 0, false
	default:
		c.next, c.body, c.length = requestLine, c.length, 0
	}
}

func (c *escapingConn) passAll() {
	c.next, c.ready, c.line = noMoreLines, append(c.ready, c.line...), nil
}

// CloseWrite lets the server end its answer in good order while an upload is still coming.
func (c *escapingConn) CloseWrite() error { return closeWrite(c.Conn) }

func closeWrite(conn net.Conn) error {
	if halves, ok := conn.(interface{ CloseWrite() error }); ok {
		return halves.CloseWrite()
	}
	return conn.Close()
}

// followState is the server's ConnState hook. No read is under way when it gets these two states.
func followState(conn net.Conn, state http.ConnState) {
	c := conn.(*escapingConn)
	switch {
	case state == http.StateHijacked:
		c.passAll()
	case state == http.StateIdle && (c.body > 0 || c.next == chunkSizeLine):
		_ = c.Close() // the rest of an unfinished upload must not be read as a request
	}
}
