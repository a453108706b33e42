package http

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const maxPairingBytes = 4 << 10

// pairer is what the routes that pair pages call.
type pairer interface {
	NewCode(origin string, console bool) (string, error)
	Redeem(code string, by domain.Sender) (route.Pairing, error)
}

// PairingRoutes trade the approving key for a code, and a code for a token.
func PairingRoutes(keyring pairer) []route.Route {
	h := pairingHandlers{keyring}
	return []route.Route{
		{Method: http.MethodPost, Path: "/pair/codes", Serve: h.newCode, Access: route.NoPage, Approving: true},
		{Method: http.MethodPost, Path: "/pair", Serve: h.redeem, Open: true},
	}
}

type pairingHandlers struct{ keyring pairer }

func (h pairingHandlers) newCode(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Origin  string `json:"origin"`
		Console bool   `json:"console"`
	}
	if err := readJSON(r, maxPairingBytes, &request); err != nil {
		return err
	}
	code, err := h.keyring.NewCode(request.Origin, request.Console)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "code": code})
}

func (h pairingHandlers) redeem(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Code string `json:"code"`
	}
	if err := readJSON(r, maxPairingBytes, &request); err != nil {
		return err
	}
	pairing, err := h.keyring.Redeem(strings.TrimSpace(request.Code), senderOf(r))
	if err != nil {
		return withStatus(http.StatusUnauthorized, fmt.Errorf(`%w; get a new one with "aiui-claude-channel open"`, err))
	}
	return writeJSON(w, http.StatusOK, struct {
		OK bool `json:"ok"`
		route.Pairing
	}{true, pairing})
}
