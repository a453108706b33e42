package bearer

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
)

// ErrNoProof means that a server asks for a key, and has not shown that it holds ours. Nothing was sent to it.
var ErrNoProof = errors.New("the server did not prove that it holds this user's key, so it was given nothing; " +
	"if the key was replaced since the server started, restart the server")

var errOtherAccount = errors.New("another account now holds the server's port, so it was given nothing")

var errNoKey = errors.New("the server is private, and its key, the file keys/send of the cache folder, cannot be used; if it was deleted, restart the server")

// Transport sends each request on a connection of its own, with no proxy, and adds a key.
type Transport struct {
	// Key may be empty.
	Key string
	// NeedsProof withholds the key from a server that does not prove that it holds it. The request
	// goes on the connection that carried the proof, so nobody can take the port in between.
	// A server with no keys is sent nothing if it is another account's.
	NeedsProof bool
	// Private, beside NeedsProof, sends nothing at all to a server that gives no proof.
	Private bool
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// With no idle connection, net/http never repeats a request and there is nothing to close.
	once := &http.Transport{DisableKeepAlives: true}
	if t.NeedsProof {
		once.DialContext = dialOwn
	}
	if t.Key == "" && !t.Private {
		return once.RoundTrip(request)
	}
	if t.NeedsProof {
		proven, err := t.dialProven(request.Context(), request.URL.Host)
		if err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			// As a failure to dial, it tells the caller that nothing was sent.
			return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
		}
		if proven == nil {
			return once.RoundTrip(request)
		}
		once.DialContext = func(context.Context, string, string) (net.Conn, error) { return proven, nil }
		// A request that is cancelled before it dials would leave the connection open.
		defer context.AfterFunc(request.Context(), func() { _ = proven.Close() })()
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+t.Key)
	return once.RoundTrip(request)
}

// dialOwn connects to a server that has no key to prove, unless another account holds its port.
func dialOwn(ctx context.Context, network, host string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, host)
	if err == nil && account.OtherAnswers(conn) {
		_ = conn.Close()
		return nil, &net.OpError{Op: "dial", Net: network, Err: errOtherAccount}
	}
	return conn, err
}

// dialProven returns a connection to a server that holds the key, or nil if the server has no keys.
func (t Transport) dialProven(ctx context.Context, host string) (net.Conn, error) {
	if t.Key == "" {
		return nil, errNoKey
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failure.Err
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	nonce := rand.Text()
	proofs, err := askForProofs(conn, host, nonce)
	want := Proof(t.Key, nonce, conn.RemoteAddr().(*net.TCPAddr).Port)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case slices.ContainsFunc(proofs, func(proof string) bool { return hmac.Equal([]byte(proof), []byte(want)) }):
		return conn, nil
	case len(proofs) > 0, t.Private && err == nil:
		err = ErrNoProof
	}
	_ = conn.Close()
	return nil, err
}

func askForProofs(conn net.Conn, host, nonce string) ([]string, error) {
	const longestAnswer = 64 << 10
	if _, err := fmt.Fprintf(conn, "GET /health?nonce=%s HTTP/1.1\r\nHost: %s\r\n\r\n", nonce, host); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, longestAnswer)), nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Proofs []string `json:"proofs"`
	}
	_ = json.UnmarshalRead(response.Body, &answer) // any other answer has no proofs
	return answer.Proofs, nil
}
