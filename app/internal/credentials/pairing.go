package credentials

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const codeLifetime = time.Minute

// NewCode returns a code that a page of this origin can trade for a token: once, and within a minute.
func (k *Keyring) NewCode(pageOrigin string, console bool) (string, error) {
	// Every sandboxed frame and local file has the origin "null", so it names no one page.
	page, ok := origin.Canonical(pageOrigin)
	if !ok || page == "null" {
		return "", fmt.Errorf(`"origin" must be the page's, such as http://localhost:5173, and not %.200q`, pageOrigin)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.codes, func(_ digest, old pairing) bool { return time.Now().After(old.expires) })
	code := rand.Text()
	k.codes[digestOf(code)] = pairing{origin: page, console: console, expires: time.Now().Add(codeLifetime)}
	return code, nil
}

// Redeem uses a code up, whether or not it then buys a token.
func (k *Keyring) Redeem(code string, by domain.Sender) (route.Pairing, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	offer, found := k.codes[digestOf(code)]
	delete(k.codes, digestOf(code))
	switch {
	case !found || time.Now().After(offer.expires):
		return route.Pairing{}, errors.New("the pairing code was used already, is over a minute old, or is from before a restart")
	case by.Origin != offer.origin:
		return route.Pairing{}, fmt.Errorf("the pairing code was made for %s, and not for this page", offer.origin)
	}
	token := rand.Text()
	k.tokens[digestOf(token)] = offer
	k.log.Info("page paired", zap.String("origin", offer.origin), zap.Bool("console", offer.console))
	return route.Pairing{Token: token, Instance: k.instance, Approves: offer.console}, nil
}
