package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// answer is what a sender is told. The sender may be far away, so it names nothing on this machine.
type answer struct {
	code    int
	OK      bool   `json:"ok"`
	ID      string `json:"id,omitzero"`
	Skipped string `json:"skipped,omitzero"`
	// Challenge answers Slack's check of the address.
	Challenge string `json:"challenge,omitzero"`
	Error     string `json:"error,omitzero"`
}

func refusal(code int, message string) answer { return answer{code: code, Error: message} }

// receiver is the handler of every path.
type receiver struct {
	*Request
	courier *courier
	// ctx outlasts a request, since a sender may hang up early and never retry.
	ctx           context.Context
	strangerNotes rate.Sometimes // anyone can knock, and must not flood the terminal
	unverified    uploads
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	result := r.receive(w, request)
	header := w.Header()
	switch result.code {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "POST, PUT")
	}
	_ = route.WriteJSON(w, result.code, result) // it always encodes
}

func (r *receiver) receive(w http.ResponseWriter, request *http.Request) answer {
	received, refused := r.readAuthenticated(w, request)
	if refused.code != 0 {
		r.strangerNotes.Do(func() { r.Say("a request got %d: %s", refused.code, refused.Error) })
		return refused
	}
	if request.Method != http.MethodPost && request.Method != http.MethodPut {
		return refusal(http.StatusMethodNotAllowed, "send the delivery with POST")
	}
	if reason := r.reasonToSkip(received); reason != "" {
		return r.skip(received, reason)
	}
	return r.accept(received)
}

func (r *receiver) skip(received delivery, reason string) answer {
	r.Say("%s skipped: %s", received.name(), reason)
	return answer{code: http.StatusOK, OK: true, Skipped: reason, Challenge: received.challenge}
}

func (r *receiver) accept(received delivery) answer {
	masked := received.mask(r.Masker)
	id, err := r.courier.keep(r.ctx, received)
	if err != nil && !errors.Is(err, errKnown) && !errors.Is(err, errFull) {
		r.Say("warning: %s cannot be kept on disk: %v", received.name(), err)
		if id, err = r.courier.sendUnkept(r.ctx, received); err == nil {
			r.Say("%s: prompt %s", received.name(), id)
		}
	}
	switch {
	case errors.Is(err, errKnown):
		return r.skip(received, err.Error())
	case err != nil:
		r.Say("warning: %s got 503: %v", received.name(), err)
		return refusal(http.StatusServiceUnavailable, "it can be neither sent nor kept now")
	}
	if masked > 0 {
		r.Say("%s: %s", received.name(), output.Masked(masked))
	}
	if id == "" {
		r.Say("%s is kept until a session and the rate allow", received.name())
		return answer{code: http.StatusAccepted, OK: true}
	}
	return answer{code: http.StatusOK, OK: true, ID: id}
}

// readAuthenticated returns the delivery in a request that proves the secret, or else a refusal.
func (r *receiver) readAuthenticated(w http.ResponseWriter, request *http.Request) (delivery, answer) {
	m := &message{header: request.Header}
	from, hasToken := tokenHolder(m, r.Secret)
	claimed := claimedSigners(m)
	limited := http.MaxBytesReader(w, request.Body, maxBodyBytes)
	var err error
	switch {
	case hasToken:
		m.body, err = io.ReadAll(limited)
	case len(claimed) > 0:
		m.body, err = r.unverified.readAll(limited, func() {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // the connection may have closed
		})
	default:
		return delivery{}, refusal(http.StatusUnauthorized, errNoProof.Error())
	}
	if err != nil {
		return delivery{}, refusalToRead(err)
	}
	if !hasToken {
		from, err = signerAmong(claimed, m, r.Secret, time.Now())
		if err != nil {
			return delivery{}, refusal(http.StatusUnauthorized, err.Error())
		}
	}
	return newDelivery(from, m), answer{}
}

func refusalToRead(err error) answer {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return refusal(http.StatusRequestEntityTooLarge, "a body may be "+units.Bytes(maxBodyBytes))
	case errors.Is(err, errBusy):
		return refusal(http.StatusServiceUnavailable, err.Error())
	}
	return refusal(http.StatusBadRequest, "the body did not arrive whole")
}

func (r *receiver) reasonToSkip(received delivery) string {
	switch {
	case received.challenge != "":
		return "it only checks the address"
	case received.Event == "ping":
		return "a ping only tests the connection"
	case len(r.Events) > 0 && !slices.ContainsFunc(r.Events, func(event string) bool { return strings.EqualFold(strings.TrimSpace(event), received.Event) }):
		return "it is not of a wanted kind"
	case r.Match != nil && !r.Match.Match(received.body):
		return "it does not match"
	}
	return ""
}
