package account

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// findsEveryPeer is false under WSL, where a browser on Windows may have no Linux socket at all.
var findsEveryPeer = sync.OnceValue(func() bool {
	var system unix.Utsname
	return unix.Uname(&system) == nil && !strings.Contains(strings.ToLower(unix.ByteSliceToString(system.Release[:])), "microsoft")
})

const stateListening = 10

// socketOwner finds the socket at local that is connected to remote.
func socketOwner(local, remote netip.AddrPort) owner {
	// With no such connection, the kernel gives a listener on that port.
	if found, listening := askKernel(local, remote); !listening {
		return found
	}
	return notFound
}

func listenerOwner(address netip.AddrPort) owner {
	found, _ := askKernel(address, netip.AddrPortFrom(address.Addr(), 0))
	return found
}

// kernel is one netlink socket for all look-ups, since opening one takes longer than a look-up does.
var kernel struct {
	sync.Mutex
	fd     int
	isOpen bool
}

// askKernel makes an exact look-up with sock_diag(7), whose time does not depend on how many sockets there are.
func askKernel(local, remote netip.AddrPort) (found owner, listening bool) {
	kernel.Lock()
	defer kernel.Unlock()
	if !kernel.isOpen {
		fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
		if err != nil {
			return notFound, false
		}
		kernel.fd, kernel.isOpen = fd, true
	}
	if _, err := unix.Write(kernel.fd, diagRequest(local, remote)); err != nil {
		return notFound, false
	}
	// The kernel has answered by the time that the write returns. The offsets are those of struct inet_diag_msg.
	const state, uid, inode, size = 1, 64, 68, 72
	var answer [512]byte
	n, err := unix.Read(kernel.fd, answer[:])
	if err != nil || n < unix.SizeofNlMsghdr+size || binary.NativeEndian.Uint16(answer[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return notFound, false
	}
	socket := answer[unix.SizeofNlMsghdr:]
	if binary.NativeEndian.Uint32(socket[inode:]) == 0 { // no process has it open, and it then reads as root's
		return notFound, false
	}
	return ownerOfUID(binary.NativeEndian.Uint32(socket[uid:])), socket[state] == stateListening
}

// diagRequest returns a struct nlmsghdr, and then a struct inet_diag_req_v2.
func diagRequest(local, remote netip.AddrPort) []byte {
	const all = ^uint32(0)
	message := make([]byte, unix.SizeofNlMsghdr+56)
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	binary.NativeEndian.PutUint16(message[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(message[6:], unix.NLM_F_REQUEST)
	request := message[unix.SizeofNlMsghdr:]
	request[0], request[1] = unix.AF_INET, unix.IPPROTO_TCP
	if local.Addr().Is6() {
		request[0] = unix.AF_INET6
	}
	binary.NativeEndian.PutUint32(request[4:], all) // any state
	binary.BigEndian.PutUint16(request[8:], local.Port())
	binary.BigEndian.PutUint16(request[10:], remote.Port())
	copy(request[12:], local.Addr().AsSlice())
	copy(request[28:], remote.Addr().AsSlice())
	binary.NativeEndian.PutUint32(request[48:], all) // no cookie
	binary.NativeEndian.PutUint32(request[52:], all)
	return message
}
