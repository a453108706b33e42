package http

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	defaultWait = 10 * time.Minute
	longestWait = 24 * time.Hour
)

// promptRequest is what POST /prompt asks for, from its body and its query.
type promptRequest struct {
	domain.Submission
	wait bool
	// taken waits only until an idle session has taken the prompt, or is known not to.
	taken   bool
	timeout time.Duration
	// activity and work add what Claude is doing, and its steps, to a stream of updates.
	activity, work bool
	isJSON         bool
	// queued is set once the prompt has been sent, if it waits in the queue.
	queued bool
	// textInDraft is set once a multipart body's text has been written to the draft.
	textInDraft bool
}

func (s *Server) postPrompt(w http.ResponseWriter, r *http.Request) error {
	request, err := readQuery(r)
	if err != nil {
		return err
	}
	id, err := s.send(r, &request)
	if errors.Is(err, domain.ErrPending) {
		return &promptError{err, id, domain.Update{Status: domain.StatusPending}}
	} else if err != nil {
		return err
	}
	answer := struct {
		OK          bool          `json:"ok"`
		ID          string        `json:"id"`
		Status      domain.Status `json:"status,omitzero"`
		Reply       string        `json:"reply,omitzero"`
		Provisional bool          `json:"provisional,omitzero"`
	}{OK: true, ID: id}
	if request.queued {
		answer.Status = domain.StatusQueued
	}
	if request.wait {
		final, err := s.await(r, id, request.timeout)
		if err != nil {
			return err
		}
		answer.Status, answer.Reply, answer.Provisional = final.Status, final.Text, final.Provisional
	}
	return writeJSON(w, http.StatusOK, answer)
}

func (s *Server) send(r *http.Request, request *promptRequest) (id string, err error) {
	request.IdempotencyKey = r.Header.Get("Idempotency-Key")
	if err := request.Check(); err != nil {
		return "", withStatus(http.StatusBadRequest, err) // 413 would blame the body
	}
	draft := s.options.Prompts.NewDraft(r.Context(), senderOf(r).Origin)
	defer draft.Discard()
	if err := s.readPrompt(r, request, draft); err != nil {
		return "", err
	}
	submission := request.Submission
	request.Submission = domain.Submission{} // a wait must not keep the text
	submission.ExpectsReply = submission.ExpectsReply || request.wait
	switch err := draft.Seal(submission); {
	case errors.Is(err, domain.ErrEmptyPrompt) && request.isJSON:
		return "", errors.New(`"text" is missing or empty; for a webhook's payload, point the sender at "aiui-claude-channel webhook"`)
	case errors.Is(err, domain.ErrEmptyPrompt):
		return "", errors.New(`"text" is missing or empty`)
	case err != nil:
		return "", err
	}
	id, err = draft.Send()
	request.queued = draft.Queued()
	return id, err
}

func (s *Server) getPrompt(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "id")
	request, err := readQuery(r)
	if err != nil {
		return err
	}
	if request.taken {
		if err := s.options.Prompts.AwaitTaken(r.Context(), id); err != nil {
			return err
		}
	}
	var final domain.Update
	if request.wait {
		final, err = s.await(r, id, request.timeout)
		if err != nil {
			return err
		}
	}
	receipt, err := s.options.Prompts.Lookup(id)
	if err != nil {
		return err
	}
	if !s.maySeeWork(r, id) {
		receipt.Work, receipt.Questions = nil, ""
	}
	for _, reply := range receipt.Replies {
		if request.wait && reply.Final { // a correction replaces the answer that ended the wait
			final = domain.Update{Text: reply.Text}
		}
	}
	return writeJSON(w, http.StatusOK, struct {
		OK bool `json:"ok"`
		domain.Receipt
		Reply       string `json:"reply,omitzero"`
		Provisional bool   `json:"provisional,omitzero"`
	}{true, receipt, final.Text, final.Provisional})
}

// getUpdates streams a prompt's updates, and ends with a final reply or with "unanswered".
func (s *Server) getUpdates(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "id")
	request, err := readQuery(r)
	if err != nil {
		return err
	}
	noWork := !request.work || !s.maySeeWork(r, id)
	unwanted := map[string]bool{domain.UpdateActivity: !request.activity, domain.UpdateStep: noWork, domain.UpdateQuestions: noWork}
	writeLine := lineWriter(w)
	send := func(update domain.Update) {
		if !unwanted[update.Kind] {
			_ = writeLine(update.Encode()) // if the client has left, the wait ends too
		}
	}
	last, err := s.options.Prompts.Await(r.Context(), id, request.timeout, send)
	if errors.Is(err, domain.ErrUnknownPrompt) {
		return err
	}
	if err != nil {
		send(domain.Update{Kind: domain.UpdateUnanswered, PromptID: id, Status: last.Status, Activity: last.Activity, Error: err.Error()})
	}
	return nil
}

func (s *Server) maySeeWork(r *http.Request, id string) bool {
	return s.options.CheckOwner(senderOf(r), id) == nil
}

func (s *Server) await(r *http.Request, id string, timeout time.Duration) (domain.Update, error) {
	last, err := s.options.Prompts.Await(r.Context(), id, timeout, func(domain.Update) {})
	if err == nil || errors.Is(err, domain.ErrUnknownPrompt) {
		return last, err
	}
	code := http.StatusGatewayTimeout
	if r.Context().Err() != nil || errors.Is(err, domain.ErrStopping) {
		code, err = http.StatusServiceUnavailable, fmt.Errorf("the prompt was sent, and the wait for its answer ended: %w", err)
	}
	return last, &promptError{withStatus(code, err), id, last}
}

func readQuery(r *http.Request) (request promptRequest, err error) {
	query := r.URL.Query()
	request.timeout = defaultWait
	flags := map[string]*bool{
		"wait": &request.wait, "taken": &request.taken, "reply": &request.ExpectsReply, "now": &request.Now, "activity": &request.activity, "work": &request.work,
	}
	for name, flag := range flags {
		if !query.Has(name) {
			continue
		}
		*flag, err = strconv.ParseBool(query.Get(name))
		if err != nil {
			return request, fmt.Errorf("?%s must be true or false", name)
		}
	}
	if query.Has("timeoutMs") {
		milliseconds, _ := strconv.ParseFloat(query.Get("timeoutMs"), 64) // zero is refused
		request.timeout, err = waitOf(milliseconds)
	}
	return request, err
}

func waitOf(milliseconds float64) (time.Duration, error) {
	if milliseconds > 0 {
		return time.Duration(min(milliseconds*float64(time.Millisecond), float64(longestWait))), nil
	}
	return 0, errors.New("timeoutMs must be a number of milliseconds above 0")
}
