// Package closecode names the websocket close codes that the server sends (RFC 6455, section 7.4.1).
package closecode

// The codes in use.
const (
	Normal          = 1000
	GoingAway       = 1001
	PolicyViolation = 1008
)
