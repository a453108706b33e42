package account

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/windows"
)

// findsEveryPeer is false, since a process may not be allowed to read another's token.
func findsEveryPeer() bool { return false }

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// tableLayout has the offsets in a row of MIB_TCPTABLE_OWNER_PID, or of its twin for IPv6.
type tableLayout struct{ family, rowBytes, state, localPort, remotePort, pid int }

var layouts = []tableLayout{{windows.AF_INET, 24, 0, 8, 16, 20}, {windows.AF_INET6, 56, 48, 20, 44, 52}}

func listenerOwner(address netip.AddrPort) owner { return socketOwner(address, netip.AddrPort{}) }

// socketOwner finds a socket by its ports. It reads both tables, since a socket for IPv6 can also use IPv4.
func socketOwner(local, remote netip.AddrPort) owner {
	const stateListening = 2
	found := notFound
	for _, layout := range layouts {
		for rows := readRows(layout); len(rows) >= layout.rowBytes; rows = rows[layout.rowBytes:] {
			remotePort := binary.BigEndian.Uint16(rows[layout.remotePort:])
			if binary.LittleEndian.Uint32(rows[layout.state:]) == stateListening {
				remotePort = 0
			}
			if binary.BigEndian.Uint16(rows[layout.localPort:]) == local.Port() && remotePort == remote.Port() {
				found = max(found, processOwner(binary.LittleEndian.Uint32(rows[layout.pid:])))
			}
		}
	}
	return found
}

func readRows(layout tableLayout) []byte {
	const ownerPIDAll = 5
	size := uint32(16 << 10)
	for range 4 { // the table may grow between two calls
		table := make([]byte, size)
		code, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, uintptr(layout.family), ownerPIDAll, 0)
		if code == 0 {
			return table[4:min(len(table), 4+int(binary.LittleEndian.Uint32(table))*layout.rowBytes)]
		}
		size += 4 << 10
	}
	return nil
}

func processOwner(pid uint32) owner {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return notFound
	}
	defer windows.CloseHandle(process)
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) != nil {
		return notFound
	}
	defer token.Close()
	theirs, err := token.GetTokenUser()
	ours, ownErr := windows.GetCurrentProcessToken().GetTokenUser()
	switch {
	case err != nil || ownErr != nil:
		return notFound
	case theirs.User.Sid.Equals(ours.User.Sid) || theirs.User.Sid.IsWellKnown(windows.WinLocalSystemSid):
		return trusted
	}
	return other
}
