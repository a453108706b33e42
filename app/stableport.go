package app

import (
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"time"

	"go.uber.org/zap"
)

// stablePortRetry is how often a server that had to take another port tries its usual one.
const stablePortRetry = 500 * time.Millisecond

// stablePortsPerFolder is how many of a folder's sessions get a port that is the same after a restart, so that their consoles find them again.
const stablePortsPerFolder = 8

// StablePortFor returns the port that [StablePort] tries for a project's absolute path.
// Pages hold on to it, so it never changes between releases.
func StablePortFor(dir string) int { return 20000 + int(crc32.ChecksumIEEE([]byte(dir))%10000) }

func listen(port int) (*net.TCPListener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // loopback has one path, and probing for more slows the start
	listener, err := config.Listen(context.Background(), "tcp4", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

func listenOnLoopback(s *settings) (*net.TCPListener, error) {
	port := s.Port
	if port == StablePort {
		listener, err := listen(StablePortFor(s.Dir))
		if err == nil {
			return listener, nil
		}
		s.Logger.Warn("the project's usual port is not free, so the server takes another", zap.Error(err))
		for n := 2; n <= stablePortsPerFolder; n++ {
			if listener, err := listen(StablePortFor(fmt.Sprint(s.Dir, "\n", n))); err == nil {
				return listener, nil
			}
		}
		port = 0
	}
	listener, err := listen(port)
	if err != nil {
		return nil, fmt.Errorf("port %d cannot be used: %w", port, err)
	}
	return listener, nil
}

// awaitStablePort returns a listener on the project's usual port once that is free, or nil when ctx ends.
// A new session often starts before the old one has gone, and open pages look for it only there.
func awaitStablePort(ctx context.Context, s *settings) *net.TCPListener {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(stablePortRetry):
		}
		if listener, err := listen(StablePortFor(s.Dir)); err == nil {
			s.Logger.Info("listening on the project's usual port too", zap.Int("port", StablePortFor(s.Dir)))
			return listener
		}
	}
}
