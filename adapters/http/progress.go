package http

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	// stallTimeout is how long a body may deliver nothing. What has come of it holds memory that all senders share.
	stallTimeout = 30 * time.Second
	// A body of no declared length may be a pipe from a command that is silent for long. It has
	// pipeStallTimeout instead if it is multipart, since files go to disk, or while it is under smallBodyBytes.
	pipeStallTimeout = time.Hour
	smallBodyBytes   = 1 << 20
)

// requireProgress returns the request with a body that fails once it stalls. A slow body may take any time.
func requireProgress(w http.ResponseWriter, r *http.Request) *http.Request {
	if r.ContentLength == 0 {
		return r
	}
	body := &progressingBody{
		ReadCloser: r.Body, control: http.NewResponseController(w),
		piped: r.ContentLength < 0, multipart: strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/"),
	}
	body.extendDeadline() // net/http itself reads a body that the handler ignores
	watched := *r
	watched.Body = body
	return &watched
}

type progressingBody struct {
	io.ReadCloser
	control          *http.ResponseController
	piped, multipart bool
	received         int64
	// err is kept because, after the body, a deadline would cut short a wait for the answer.
	err error
}

func (b *progressingBody) Read(into []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	b.extendDeadline()
	n, b.err = b.ReadCloser.Read(into)
	if errors.Is(b.err, os.ErrDeadlineExceeded) {
		b.err = withStatus(http.StatusRequestTimeout, fmt.Errorf("nothing more of the body came for %.0f s", b.timeout().Seconds()))
	}
	b.received += int64(n)
	return n, b.err
}

func (b *progressingBody) extendDeadline() {
	_ = b.control.SetReadDeadline(time.Now().Add(b.timeout())) // on a closed connection the read fails anyway
}

func (b *progressingBody) timeout() time.Duration {
	if b.piped && (b.multipart || b.received < smallBodyBytes) {
		return pipeStallTimeout
	}
	return stallTimeout
}
