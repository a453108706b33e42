package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// uploadSilence is how long an upload may stand still after its answer before it is taken to be given up.
const uploadSilence = time.Second

// transport reaches the app and nothing else, whatever a request's URL or the environment's proxy is.
type transport struct {
	target Target
	pool   *http.Transport
}

func newTransport(target Target) transport {
	// A development server's certificate is its own, and on loopback it proves no more than plain HTTP does.
	unchecked := &tls.Config{InsecureSkipVerify: true, ServerName: target.url.Hostname()}
	return transport{target, &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return target.dial(ctx) },
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
		// Servers close an idle connection after as little as 2 s, and a POST that meets that close cannot be retried.
		IdleConnTimeout: time.Second,
		TLSClientConfig: unchecked,
	}}
}

// RoundTrip gives a connection of its own to the requests that [http.Transport] would spoil. It cuts
// an upload off when the answer ends, and puts a scheme before a path that begins with two slashes.
func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body == nil && !strings.HasPrefix(r.URL.Opaque, "//") {
		return t.pool.RoundTrip(r)
	}
	conn, err := t.target.dial(r.Context())
	if err != nil {
		return nil, err
	}
	if r.URL.Scheme == "https" {
		conn = tls.Client(conn, t.pool.TLSClientConfig)
	}
	context.AfterFunc(r.Context(), func() { _ = conn.Close() }) // the context ends with the handler at the latest
	e := &exchange{conn: conn, sendEnded: make(chan struct{})}
	go e.send(r)
	return e.receive(r)
}

// exchange is one request with its response, whose body it stands in for.
type exchange struct {
	conn      net.Conn
	sent      atomic.Int64
	sendEnded chan struct{}
	// withScheme is how the request's first line must not begin, and withoutScheme how it must.
	withScheme, withoutScheme []byte

	status int
	body   io.Reader
}

func (e *exchange) send(r *http.Request) {
	defer close(e.sendEnded)
	e.withScheme, e.withoutScheme = []byte(r.Method+" "+r.URL.Scheme+"://"), []byte(r.Method+" //")
	if err := r.Write(requestWriter{e}); err != nil {
		_ = closeWrite(e.conn) // the app sees that the upload is incomplete, and its answer can still be read
	}
}

// requestWriter writes a request to the app.
type requestWriter struct{ *exchange }

func (w requestWriter) Write(data []byte) (int, error) {
	out := data
	if rest, found := bytes.CutPrefix(data, w.withScheme); found && w.sent.Load() == 0 {
		out = slices.Concat(w.withoutScheme, rest)
	}
	if _, err := w.conn.Write(out); err != nil {
		return 0, err
	}
	w.sent.Add(int64(len(data)))
	return len(data), nil
}

// ReadFrom keeps the buffer of [http.Request.Write] from holding back a body's pieces.
func (w requestWriter) ReadFrom(body io.Reader) (int64, error) {
	return io.Copy(struct{ io.Writer }{w}, body)
}

func (e *exchange) receive(r *http.Request) (*http.Response, error) {
	answers := bufio.NewReader(e.conn)
	for {
		response, err := http.ReadResponse(answers, r)
		if err != nil {
			return nil, err
		}
		switch status := response.StatusCode; {
		case status == http.StatusSwitchingProtocols:
			response.Body = struct {
				io.Reader
				io.WriteCloser
			}{answers, e.conn}
			return response, nil
		case status >= http.StatusOK:
			e.status, e.body, response.Body = status, response.Body, e
			return response, nil
		case status != http.StatusContinue: // the proxy's own server says that
			// ReverseProxy passes early hints on through this hook.
			_ = httptrace.ContextClientTrace(r.Context()).Got1xxResponse(status, textproto.MIMEHeader(response.Header))
		}
	}
}

// Read reads the response's body, whose end waits for the end of the upload.
func (e *exchange) Read(into []byte) (int, error) {
	n, err := e.body.Read(into)
	if err != io.EOF {
		return n, err
	}
	if n > 0 {
		return n, nil
	}
	e.awaitUpload()
	return 0, io.EOF
}

func (e *exchange) awaitUpload() {
	for {
		before := e.sent.Load()
		select {
		case <-e.sendEnded:
			return
		case <-time.After(uploadSilence):
		}
		// After a redirect or an error, curl and others stop sending, and wait for the end of the response.
		if e.status >= http.StatusMultipleChoices && e.sent.Load() == before {
			return
		}
	}
}

func (e *exchange) Close() error { return e.conn.Close() }
