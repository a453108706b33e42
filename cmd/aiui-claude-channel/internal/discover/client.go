package discover

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
)

// URL returns a server's address.
func URL(server domain.ServerInfo) string { return fmt.Sprintf("http://127.0.0.1:%d", server.Port) }

// Client returns a client for a server from the registry. Every command gets its client here.
func Client(server domain.ServerInfo) *client.Client {
	return client.New(URL(server)).WithLocalKey(sendingKey())
}

// sendingKey is "" if there is none to use. A private server's refusal then says where it should be.
func sendingKey() string {
	key, _ := keyfile.Read(keyfile.Send)
	return key
}

// Get requests a route that [Client] has no call for. Like it, it uses no proxy and follows no redirect.
func Get(ctx context.Context, server domain.ServerInfo, path string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, URL(server)+path, nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header, request.Host = header, header.Get("Host")
	}
	return bearer.Transport{Key: sendingKey(), NeedsProof: true}.RoundTrip(request)
}
