package destination

import (
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// URL returns a server's address.
func URL(server domain.ServerInfo) string { return fmt.Sprintf("http://127.0.0.1:%d", server.Port) }

// Client returns a client for a server from the registry, with the sending key.
func Client(server domain.ServerInfo) *client.Client {
	key, _ := keyfile.Read(keyfile.Send) // only a private server needs it, and the client then says that it is missing
	return ClientWith(server, key)
}

// ClientWith is like [Client], with another of the user's keys. If the entry says
// that the server is private, nothing is sent until it has proved that it holds the key.
func ClientWith(server domain.ServerInfo, key string) *client.Client {
	if server.Private {
		return client.New(URL(server)).WithPrivateKey(key)
	}
	return client.New(URL(server)).WithLocalKey(key)
}

// StatusOf returns the HTTP status with which a call was refused, or zero.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		return refusal.Code
	}
	return 0
}
