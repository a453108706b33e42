package account

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// findsEveryPeer is false, since newer versions of macOS list only the caller's own sockets.
func findsEveryPeer() bool { return false }

func listenerOwner(address netip.AddrPort) owner { return socketOwner(address, netip.AddrPort{}) }

// socketOwner finds a socket by its ports in the kernel's list. After a header, that has several
// records for each socket, each with its length and kind. The offsets are those of xinpcb_n and xsocket_n.
func socketOwner(local, remote netip.AddrPort) owner {
	const headerBytes, kindSocket, kindAddresses, remotePort, localPort, uid = 24, 0x01, 0x10, 16, 18, 64
	list, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	if err != nil {
		return notFound
	}
	found, isWanted := notFound, false
	for at := headerBytes; at+8 <= len(list); {
		length, kind := int(binary.NativeEndian.Uint32(list[at:])), binary.NativeEndian.Uint32(list[at+4:])
		if length < 8 || at+length > len(list) {
			break
		}
		switch record := list[at : at+length]; {
		case kind == kindAddresses && length >= localPort+2:
			isWanted = binary.BigEndian.Uint16(record[localPort:]) == local.Port() && binary.BigEndian.Uint16(record[remotePort:]) == remote.Port()
		case kind == kindSocket && isWanted && length >= uid+4:
			found = max(found, ownerOfUID(binary.NativeEndian.Uint32(record[uid:])))
		}
		at += (length + 7) &^ 7
	}
	return found
}
