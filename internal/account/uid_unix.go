//go:build unix

package account

import "os"

var ownUID = uint32(os.Geteuid())

func ownerOfUID(uid uint32) owner {
	if uid == 0 || uid == ownUID {
		return trusted
	}
	return other
}
