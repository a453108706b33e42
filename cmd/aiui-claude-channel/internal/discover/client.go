package discover

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// URL returns a server's address.
func URL(server domain.ServerInfo) string { return fmt.Sprintf("http://127.0.0.1:%d", server.Port) }

// Client returns a client for a server from the registry. Every command gets its client here.
func Client(server domain.ServerInfo) *client.Client { return client.New(URL(server)) }

// Get requests a route that [Client] has no call for. Like it, it uses no proxy and follows no redirect.
func Get(ctx context.Context, server domain.ServerInfo, path string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, URL(server)+path, nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	transport := http.Transport{DisableKeepAlives: true}
	return transport.RoundTrip(request)
}
