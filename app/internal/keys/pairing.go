package keys

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const (
	codeLifetime = time.Minute
	maxBodyBytes = 4 << 10
)

// pairingRoutes trade the approving key for a code, and a code for a token.
type pairingRoutes struct {
	keyring  *Keyring
	instance string
	log      *zap.Logger
}

func (p pairingRoutes) postCode(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Origin  string `json:"origin"`
		Console bool   `json:"console"`
	}
	if err := route.ReadJSON(r, maxBodyBytes, &request); err != nil {
		return err
	}
	// Every sandboxed frame and local file has the origin "null", so it names no one page.
	page, ok := origin.Canonical(request.Origin)
	if !ok || page == "null" {
		return fmt.Errorf(`"origin" must be the page's, such as http://localhost:5173, and not %.200q`, request.Origin)
	}
	code := p.keyring.newCode(pairing{origin: page, console: request.Console, expires: time.Now().Add(codeLifetime)})
	return route.WriteJSON(w, http.StatusOK, map[string]any{"ok": true, "code": code})
}

func (p pairingRoutes) postPair(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Code string `json:"code"`
	}
	if err := route.ReadJSON(r, maxBodyBytes, &request); err != nil {
		return err
	}
	page, _ := origin.Canonical(r.Header.Get("Origin"))
	token, paired, err := p.keyring.redeem(strings.TrimSpace(request.Code), page)
	if err != nil {
		return route.WithStatus(http.StatusUnauthorized, fmt.Errorf(`%w; get a new one with "aiui-claude-channel open"`, err))
	}
	p.log.Info("page paired", zap.String("origin", page), zap.Bool("console", paired.console))
	return route.WriteJSON(w, http.StatusOK, map[string]any{"ok": true, "token": token, "instance": p.instance, "approves": paired.console})
}

func (k *Keyring) newCode(offer pairing) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.codes, func(_ digest, old pairing) bool { return time.Now().After(old.expires) })
	code := rand.Text()
	k.codes[digestOf(code)] = offer
	return code
}

// redeem uses a code up, whether or not it then buys a token.
func (k *Keyring) redeem(code, page string) (token string, offer pairing, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	offer, found := k.codes[digestOf(code)]
	delete(k.codes, digestOf(code))
	switch {
	case !found || time.Now().After(offer.expires):
		return "", offer, errors.New("the pairing code was used already, is over a minute old, or is from before a restart")
	case page != offer.origin:
		return "", offer, fmt.Errorf("the pairing code was made for %s, and not for this page", offer.origin)
	}
	token = rand.Text()
	k.tokens[digestOf(token)] = offer
	return token, offer, nil
}
