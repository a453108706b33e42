package account_test

import (
	"net"
	"net/netip"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// BenchmarkLookUps measures what the check adds to a connection: its peer, and for a page on localhost two listeners.
func BenchmarkLookUps(b *testing.B) {
	listener := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	defer check.Must(net.Dial("tcp", listener.Addr().String())).Close()
	conn := check.Must(listener.Accept())
	defer conn.Close()
	page := netip.MustParseAddrPort(listener.Addr().String())
	b.Run("script", func(b *testing.B) {
		for b.Loop() {
			if refusal := account.Refusal(conn); refusal != "" {
				b.Fatal(refusal)
			}
		}
	})
	b.Run("page", func(b *testing.B) {
		for b.Loop() {
			if account.Refusal(conn) != "" || account.OtherListens(page) || account.OtherListens(netip.AddrPortFrom(netip.IPv6Loopback(), page.Port())) {
				b.Fatal("our own page was refused")
			}
		}
	})
}
