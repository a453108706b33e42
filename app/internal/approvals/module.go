package approvals

import (
	"context"
	"errors"
	"net/http"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const maxVerdictBytes = 64 << 10

// Module provides the [Desk], and adds the routes. Unless it is enabled, that is nil and there are none.
var Module = fx.Provide(newFeature)

// Options configure the module.
type Options struct {
	Enabled bool
	// HostState, if set, asks the host what it is doing.
	HostState func(context.Context) domain.ActivityState
	Log       *zap.Logger
}

func newFeature(life *wiring.Lifetime, options Options) (*Desk, wiring.Feature) {
	if !options.Enabled {
		return nil, wiring.Feature{}
	}
	desk := &Desk{life: life, log: options.Log, hostState: options.HostState}
	return desk, wiring.Feature{Routes: []route.Route{
		{Method: http.MethodGet, Path: "/approvals", Serve: desk.getRequests, Access: route.ConsoleOnly, Approving: true},
		{Method: http.MethodPost, Path: "/approvals/{id}", Serve: desk.postVerdict, Access: route.ConsoleOnly, Approving: true},
	}}
}

func (d *Desk) getRequests(w http.ResponseWriter, r *http.Request) error {
	if d.checkIsDue() {
		d.checkTerminal(r.Context())
	}
	return route.WriteJSON(w, http.StatusOK, struct {
		OK        bool       `json:"ok"`
		Approvals []*request `json:"approvals"`
	}{true, d.list()})
}

func (d *Desk) postVerdict(w http.ResponseWriter, r *http.Request) error {
	var given verdict
	if err := route.ReadJSON(r, maxVerdictBytes, &given); err != nil {
		return err
	}
	// The host ignores a verdict that comes second, and a "deny" must not seem to have stopped a running command.
	d.checkTerminal(r.Context())
	id := r.PathValue("id")
	tool, err := d.decide(id, given)
	if errors.Is(err, errOver) {
		return route.WithStatus(http.StatusNotFound, err)
	}
	if err != nil {
		return err
	}
	d.log.Info("approval decided", zap.String("approval", id), zap.String("tool", tool), zap.String("behavior", given.Behavior),
		logfield.Optional("origin", route.CallerOf(r.Context()).Origin))
	return route.WriteJSON(w, http.StatusOK, map[string]bool{"ok": true})
}
