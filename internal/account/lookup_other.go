//go:build !linux && !darwin && !windows

package account

import "net/netip"

func findsEveryPeer() bool                  { return false }
func socketOwner(_, _ netip.AddrPort) owner { return notFound }
func listenerOwner(netip.AddrPort) owner    { return notFound }
