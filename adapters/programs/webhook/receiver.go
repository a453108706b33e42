package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// rememberedIDs is how many written deliveries are known again without asking the
// server, so that redeliveries do not use up the rate.
const rememberedIDs = 1000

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
	interval      time.Duration // between prompts, once the burst is used up
	limiter       *rate.Limiter
	strangerNotes rate.Sometimes // anyone can knock, and must not flood the terminal
	unverified    uploads

	mu      sync.Mutex
	written []string // delivery ids, oldest first
}

func newReceiver(request *Request) *receiver {
	interval := time.Minute / time.Duration(request.PerMinute)
	return &receiver{
		Request:       request,
		interval:      interval,
		limiter:       rate.NewLimiter(rate.Every(interval), Burst),
		strangerNotes: rate.Sometimes{First: Burst, Interval: time.Minute},
	}
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	result := r.receive(w, request)
	header := w.Header()
	switch result.code {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "POST, PUT")
	case http.StatusTooManyRequests:
		header.Set("Retry-After", strconv.Itoa(int((r.interval+time.Second-1)/time.Second)))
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
	reason := r.reasonToSkip(received)
	if reason != "" {
		r.Say("%s skipped: %s", received.name(), reason)
		return answer{code: http.StatusOK, OK: true, Skipped: reason, Challenge: received.challenge}
	}
	// GitHub hangs up after 10 s and never retries by itself, so a send goes on without it.
	result, err := r.send(context.WithoutCancel(request.Context()), received)
	if err != nil {
		r.Say("%s got %d: %v", received.name(), result.code, err)
	}
	return result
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
	case received.event == "ping":
		return "a ping only tests the connection"
	case r.Match != nil && !r.Match.Match(received.body):
		return "it does not match"
	case r.wasWritten(received.id):
		return "it was written before"
	}
	return ""
}

// send returns the sender's answer and, unless the prompt was written, the cause for the user.
func (r *receiver) send(ctx context.Context, received delivery) (answer, error) {
	session, err := r.Destination.Connect(ctx)
	if err != nil {
		return refusal(http.StatusServiceUnavailable, "no session is running"), err
	}
	if !r.limiter.Allow() {
		err = fmt.Errorf("over the rate of %d a minute, with a burst of %d", r.PerMinute, Burst)
		return refusal(http.StatusTooManyRequests, err.Error()), err
	}
	id, err := session.Send(ctx, received.prompt(r.Instruction))
	pendingID, pending := destination.Pending(err)
	refused, _ := errors.AsType[*client.Refusal](err)
	switch {
	case pending:
		return answer{code: http.StatusAccepted, ID: pendingID, Error: "it is partly written, and will arrive when the session reads again"}, err
	case errors.Is(err, client.ErrOutcomeUnknown):
		return refusal(http.StatusBadGateway, client.ErrOutcomeUnknown.Error()), err
	case refused != nil && !refused.Retry:
		return refusal(http.StatusBadGateway, "the session refused it"), err
	case err != nil:
		return refusal(http.StatusServiceUnavailable, "the session did not take it"), err
	}
	r.remember(received.id)
	go r.sayArrival(ctx, session, received.name(), id)
	return answer{code: http.StatusOK, OK: true, ID: id}, nil
}

func (r *receiver) sayArrival(ctx context.Context, session *destination.Session, name, promptID string) {
	receipt, err := session.Arrival(ctx, promptID, true)
	if err != nil {
		r.Say("warning: %s: %v", name, err)
		return
	}
	r.Say("%s: prompt %s %s", name, promptID, session.Describe(receipt))
}

func (r *receiver) wasWritten(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.written, id)
}

func (r *receiver) remember(id string) {
	if id == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.written = append(r.written, id)
	if len(r.written) > rememberedIDs {
		r.written = r.written[1:]
	}
}
