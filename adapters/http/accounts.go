package http

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// peer is what is known of the other end of a connection. A connection serves one request at a time, so it needs no lock.
type peer struct {
	// refusal says why its account may not come in, if it may not.
	refusal string
	// pages holds, for the origins that have used the connection, whether another account serves them.
	pages map[string]bool
}

const mostPagesKept = 32

type peerKey struct{}

// notePeer looks a new connection's account up at once, since that can no longer be done when its sender has hung up.
func notePeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, &peer{refusal: account.Refusal(conn), pages: map[string]bool{}})
}

// checkAccount keeps out the other accounts of this machine. A request has no peer on a private server,
// where the key is the only rule, or if it came by no listener.
func checkAccount(r *http.Request) error {
	if from, _ := r.Context().Value(peerKey{}).(*peer); from != nil && from.refusal != "" {
		return fmt.Errorf("%s; to let another account in, start the server with --private and give that account the key", from.refusal)
	}
	return nil
}

// checkPage is the guard, and also keeps out a local page that another account serves: the browser is the owner's, but the code is not.
func (s *Server) checkPage(r *http.Request, origins []string) error {
	if err := s.guard.check(r.Host, origins); err != nil {
		return err
	}
	from, _ := r.Context().Value(peerKey{}).(*peer)
	for _, given := range origins {
		canonical, _ := origin.Canonical(given)
		if from == nil || s.guard.origins[canonical] || s.guard.isOwnOrigin(given, r.Host) {
			continue
		}
		theirs, known := from.pages[canonical]
		if !known {
			if len(from.pages) == mostPagesKept {
				clear(from.pages)
			}
			theirs = isOtherAccountsPage(canonical)
			from.pages[canonical] = theirs
		}
		if theirs {
			return fmt.Errorf("the origin %.200q is served by another account on this machine: if you trust it, allow it with --allow-origin or AIUI_ALLOW_ORIGIN", given)
		}
	}
	return nil
}

// isOtherAccountsPage takes an origin on loopback. A browser may have loaded a name such as localhost from either address.
func isOtherAccountsPage(canonical string) bool {
	page, err := url.Parse(canonical)
	if err != nil {
		return false
	}
	port, err := strconv.ParseUint(page.Port(), 10, 16)
	if err != nil {
		port = map[string]uint64{"http": 80, "https": 443}[page.Scheme]
	}
	listens := func(address netip.Addr) bool {
		return account.OtherListens(netip.AddrPortFrom(address.Unmap(), uint16(port)))
	}
	if address, err := netip.ParseAddr(page.Hostname()); err == nil {
		return listens(address)
	}
	return listens(netip.AddrFrom4([4]byte{127, 0, 0, 1})) || listens(netip.IPv6Loopback())
}
