// Package account asks the operating system whose a socket on this machine is. That keeps
// other users of the machine out, and needs no key.
package account

import (
	"net"
	"net/netip"
	"sync"
)

// owner is whose a socket is.
type owner int

const (
	notFound owner = iota
	// trusted is this process's own account, or root.
	trusted
	other
)

// selfTest looks up both ends of a connection of our own. A system that takes it for another account's cannot be believed at all.
var selfTest = sync.OnceValue(func() owner {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return notFound
	}
	defer listener.Close()
	conn, err := net.DialTCP("tcp4", nil, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return notFound
	}
	defer conn.Close()
	return socketOwner(addressOf(conn.LocalAddr()), addressOf(conn.RemoteAddr()))
})

// isStrict reports whether a peer that cannot be found is refused. Where the system cannot find every peer, the owner must still get in.
func isStrict() bool { return findsEveryPeer() && selfTest() == trusted }

// Describe says who gets into a server on this machine, for the log and for doctor.
func Describe(private bool) string {
	switch {
	case private:
		return "only a holder of the key gets in"
	case isStrict():
		return "only your account and root get in"
	}
	return "another account is refused only where the system shows that it is one"
}

func isOther(found owner) bool { return found == other && selfTest() != other }

// Refusal says why the peer of an accepted connection may not come in, or is "" if it may.
func Refusal(conn net.Conn) string {
	switch found := socketOwner(addressOf(conn.RemoteAddr()), addressOf(conn.LocalAddr())); {
	case isOther(found):
		return "the connection comes from another account on this machine"
	case found == notFound && isStrict():
		return "the account that the connection comes from cannot be found, as when a sender hangs up without waiting for the answer"
	}
	return ""
}

// OtherListens reports whether another account would get a connection to an address on this machine.
func OtherListens(address netip.AddrPort) bool { return isOther(listenerOwner(address)) }

// OtherAnswers reports whether a connection that we made leads to another account. A
// connection that has yet to be accepted has no owner of its own, and is then its listener's.
func OtherAnswers(conn net.Conn) bool {
	server := addressOf(conn.RemoteAddr())
	return OtherListens(server) || isOther(socketOwner(server, addressOf(conn.LocalAddr())))
}

func addressOf(address net.Addr) netip.AddrPort {
	found := address.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(found.Addr().Unmap(), found.Port())
}
