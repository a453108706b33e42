//go:build !linux

package check

import "testing"

// AsNobody skips the test, since only Linux lets one thread act as another account.
func AsNobody[Socket any](t testing.TB, _ func() (Socket, error)) (socket Socket, err error) {
	t.Skip("this test needs Linux, to act as a second account")
	return socket, err
}
