package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
)

// server is what a live server says of itself. Its log is no source, since that may be off or cut.
type server struct {
	info   domain.ServerInfo
	client *client.Client
	health domain.Health
	// launched means that `aiui-claude-channel claude` started the session, and gave it what the settings lacked.
	launched bool
}

func askServer(ctx context.Context, session *destination.Session) (*server, error) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	s := &server{info: session.ServerInfo, client: session.Client}
	var err error
	s.health, err = s.client.Health(ctx)
	if err != nil {
		return nil, err
	}
	if s.health.Private && s.health.Instance == "" {
		_, err = keyfile.Read(keyfile.Send)
		return nil, fmt.Errorf("it is private, and its key cannot be used: %w", cmp.Or(err, bearer.ErrNoProof))
	}
	var launch struct {
		Hooks bool `json:"hooks"`
	}
	err = s.get(ctx, "/launch", &launch)
	s.launched = launch.Hooks
	return s, err
}

// get reads a route that the client has no method for.
func (s *server) get(ctx context.Context, path string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	return s.client.Call(ctx, http.MethodGet, path, nil, nil, answer)
}

func (d *doctor) checkServer(s *server) {
	description := listing.Describe(s.info)
	if s.health.Inbox {
		description += ", with an inbox in place of the channel"
	}
	if s.health.Private {
		description += ", private"
	}
	if s.health.Approvals {
		description += ", with approvals"
	}
	if d.isThisProjects(s.info) {
		d.pass("server", description)
	} else {
		d.note("server", "none for this folder; checking "+description)
	}
	if s.health.Activity.State == domain.ActivityWaiting {
		d.note("server", "Claude is "+s.health.Activity.String())
	}
}
