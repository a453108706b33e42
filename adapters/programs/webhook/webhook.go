// Package webhook takes authenticated HTTP deliveries on a port of its own, and keeps each until a session has it as a file.
package webhook

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"time"

	"golang.org/x/time/rate"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

const (
	// Burst is how many prompts may go at once, whatever the rate.
	Burst = 10

	headerTimeout = 10 * time.Second
	// requestTimeout is for a whole request to arrive.
	requestTimeout = time.Minute
	// shutdownTimeout lets the deliveries that have begun get their answers.
	shutdownTimeout = 5 * time.Second
)

// Request is one use of the command.
type Request struct {
	Destination *destination.Destination
	Instruction string
	Secret      string
	// Dir is the project's folder, which with the secret and the instruction tells this webhook from others.
	Dir string
	// Cache is the folder under which deliveries are kept.
	Cache string
	// Events picks the kinds of delivery to send. None picks all.
	Events []string
	Masker *mask.Masker
	// Match picks the bodies to send. Nil picks all.
	Match *regexp.Regexp
	// PerMinute is how many prompts a minute may go once the burst is used up.
	PerMinute int
	// Say tells the user something on stderr.
	Say func(format string, args ...any)
}

// Listen opens a port on loopback, and returns its number too. Port 0 takes any.
func Listen(port uint16) (net.Listener, int, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return nil, 0, fmt.Errorf("opening the webhook's port: %w", err)
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}

// Serve takes deliveries until ctx ends.
func (r *Request) Serve(ctx context.Context, listener net.Listener) error {
	// The courier outlasts ctx, for the deliveries that have begun.
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()
	courier := newCourier(r)
	go courier.run(sending)
	server := &http.Server{
		Handler:           &receiver{Request: r, courier: courier, ctx: sending, strangerNotes: rate.Sometimes{First: Burst, Interval: time.Minute}},
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		MaxHeaderBytes:    64 << 10,
		// Even "OPTIONS *" needs the secret.
		DisableGeneralOptionsHandler: true,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err := server.Shutdown(ctx)
	if err != nil {
		r.Say("warning: stopped with a request still unanswered")
	}
	return server.Close()
}
