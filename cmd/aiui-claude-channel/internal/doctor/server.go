package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
)

var (
	errNoRoute   = errors.New("the server has no such route")
	errForbidden = errors.New("the server refused")
)

// server is what a live server says of itself. Its log is no source, since that may be off or cut.
type server struct {
	info   domain.ServerInfo
	client *client.Client
	health domain.Health
	// launched means that `aiui-claude-channel claude` started the session, and gave it what the settings lacked.
	launched bool
	// older means that it is of the first release or the npm package, and tells only its health.
	older bool
}

// askServer takes care to ask only what a server can answer, since a 404 is a refusal in its log.
func askServer(ctx context.Context, info domain.ServerInfo) (*server, error) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	s := &server{info: info, client: destination.Client(info)}
	var err error
	s.health, err = s.client.Health(ctx)
	if err != nil {
		return nil, err
	}
	if s.health.Private && s.health.Instance == "" {
		_, err = keyfile.Read(keyfile.Send)
		return nil, fmt.Errorf("it is private, and its key cannot be used: %w", cmp.Or(err, bearer.ErrNoProof))
	}
	s.older = s.health.Activity.State == ""
	if s.older || info.Kind == "debug" {
		return s, nil
	}
	var launch struct {
		Hooks bool `json:"hooks"`
	}
	err = s.get(ctx, "/launch", nil, &launch)
	if err != nil && !errors.Is(err, errNoRoute) { // a server that a Go program embeds has none
		return nil, err
	}
	s.launched = launch.Hooks
	return s, nil
}

// get reads a route that the client has no method for.
func (s *server) get(ctx context.Context, path string, header http.Header, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	err := s.client.Call(ctx, http.MethodGet, path, header, nil, answer)
	switch destination.StatusOf(err) {
	case http.StatusNotFound:
		return errNoRoute
	case http.StatusForbidden:
		return errForbidden
	}
	return err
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
	if s.older {
		d.note("server", "it runs an older release, which takes no mcp_tool hooks and tells less; restart Claude Code to run this one")
	}
	if s.health.Activity.State == domain.ActivityWaiting {
		d.note("server", "Claude is "+s.health.Activity.String())
	}
}
