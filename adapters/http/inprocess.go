package http

import (
	"context"
	"net"
	"net/http"
)

// ServeHTTP answers a request that came by no listener of this server's.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A key's proof names the listener's port. This one is of none, and so is good for no other.
	ctx := context.WithValue(r.Context(), http.LocalAddrContextKey, &net.TCPAddr{})
	s.server.Handler.ServeHTTP(w, r.WithContext(ctx))
}
