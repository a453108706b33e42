package route

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

// Right is what a caller's key or token lets it do.
type Right int

// Each right includes those before it.
const (
	NoRight Right = iota
	MaySend
	MayApprove
)

// Caller is who made a request. The zero value is a script with no key.
// So is the console on a GET, which has no Origin, unless it shows its token.
type Caller struct {
	domain.Sender
	Right Right
}

// Pairing is what a page gets for its code.
type Pairing struct {
	Token string `json:"token"`
	// Instance names the run of the server with which the token ends.
	Instance string `json:"instance"`
	Approves bool   `json:"approves"`
}
