package check

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// AsNobody calls open as the account nobody, which then owns the sockets that it makes.
// Only root can do that. For another account the test is skipped, or in CI fails.
func AsNobody[Socket any](t testing.TB, open func() (Socket, error)) (socket Socket, err error) {
	t.Helper()
	if os.Geteuid() != 0 {
		lacks(t, "root, to act as a second account")
	}
	const nobody = 65534
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // the thread is never unlocked, and so ends with the goroutine
		if err = unix.Setfsuid(nobody); err == nil {
			socket, err = open()
		}
	}()
	<-done
	return socket, err
}
