// Package credentials knows who holds a key, and pairs pages, which never hold one.
package credentials

import (
	"crypto/sha256"
	"crypto/subtle"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// digest stands in for a secret wherever one is compared or looked up, so that no timing tells of the secret.
type digest = [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// pairing is what a code buys, and its token then stands for.
type pairing struct {
	origin string
	// console is decided when the code is made. It cannot follow from a request's Host, which the token's holder chooses.
	console bool
	// expires is when the code stops being good. A token lasts as long as the server.
	expires time.Time
}

// Keyring holds the two keys, and this run's codes and tokens. It is safe for concurrent use.
type Keyring struct {
	send, approve string
	instance      string
	log           *zap.Logger

	mu            sync.Mutex
	codes, tokens map[digest]pairing
}

// Identify returns the caller as its secret shows it to be. host is the request's Host.
func (k *Keyring) Identify(caller route.Caller, secret, host string) route.Caller {
	given := digestOf(secret)
	matches := func(key string) bool {
		want := digestOf(key)
		return subtle.ConstantTimeCompare(given[:], want[:]) == 1
	}
	sends, approves := matches(k.send), matches(k.approve)
	switch {
	case approves:
		caller.Right = route.MayApprove
	case sends:
		caller.Right = route.MaySend
	default:
		return k.identifyPage(caller, given, host)
	}
	return caller
}

func (k *Keyring) identifyPage(caller route.Caller, token digest, host string) route.Caller {
	k.mu.Lock()
	paired, found := k.tokens[token]
	k.mu.Unlock()
	// A browser sends no Origin with a GET to the page's own server.
	atHome := caller.Console || caller.Origin == ""
	switch {
	case !found || caller.Origin != "" && caller.Origin != paired.origin:
	case paired.console && atHome && origin.Names(paired.origin, host):
		return route.Caller{Sender: domain.Sender{Origin: paired.origin, Console: true}, Right: route.MayApprove}
	case caller.Origin != "":
		return route.Caller{Sender: domain.Sender{Origin: caller.Origin}, Right: route.MaySend}
	}
	return caller
}

// Proofs shows that the server on this port holds each of its keys.
func (k *Keyring) Proofs(nonce string, port int) []string {
	return []string{bearer.Proof(k.send, nonce, port), bearer.Proof(k.approve, nonce, port)}
}

// Module provides the [Keyring], which is nil if there are no keys.
var Module = fx.Provide(newKeyring)

// Options configure the module. The keys are both set, or both empty.
type Options struct {
	Send, Approve string
	Log           *zap.Logger
}

func newKeyring(options Options, dispatcher *prompts.Dispatcher) *Keyring {
	if options.Send == "" {
		return nil
	}
	return &Keyring{
		send: options.Send, approve: options.Approve, instance: dispatcher.Instance, log: options.Log,
		codes: map[digest]pairing{}, tokens: map[digest]pairing{},
	}
}
