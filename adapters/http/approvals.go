package http

import (
	"context"
	"errors"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const maxVerdictBytes = 64 << 10

// desk is what the routes for approvals call.
type desk interface {
	List(context.Context) []domain.Approval
	// Decide fails with [domain.ErrOver] if the request is no longer open.
	Decide(ctx context.Context, by domain.Sender, id string, verdict domain.Verdict) error
}

// ApprovalRoutes let the holder of the approving key answer permission dialogs.
func ApprovalRoutes(approvals desk) []route.Route {
	h := approvalHandlers{approvals}
	return []route.Route{
		{Method: http.MethodGet, Path: "/approvals", Serve: h.list, Access: route.ConsoleOnly, Approving: true},
		{Method: http.MethodPost, Path: "/approvals/{id}", Serve: h.decide, Access: route.ConsoleOnly, Approving: true},
	}
}

type approvalHandlers struct{ desk desk }

func (h approvalHandlers) list(w http.ResponseWriter, r *http.Request) error {
	return writeJSON(w, http.StatusOK, struct {
		OK        bool              `json:"ok"`
		Approvals []domain.Approval `json:"approvals"`
	}{true, h.desk.List(r.Context())})
}

func (h approvalHandlers) decide(w http.ResponseWriter, r *http.Request) error {
	var verdict domain.Verdict
	if err := readJSON(r, maxVerdictBytes, &verdict); err != nil {
		return err
	}
	err := h.desk.Decide(r.Context(), senderOf(r), r.PathValue("id"), verdict)
	if errors.Is(err, domain.ErrOver) {
		return withStatus(http.StatusNotFound, err)
	}
	if err != nil {
		return err
	}
	return writeOK(w)
}
