package http

import (
	"fmt"
	"io"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// readJSON decodes a short body, of up to most bytes.
func readJSON(r *http.Request, most int, into any) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, int64(most)+1))
	if err != nil {
		return fmt.Errorf("reading the body: %w", err)
	}
	if len(body) > most {
		return fmt.Errorf("%w: this route takes a body of up to %s", domain.ErrLimit, units.Bytes(int64(most)))
	}
	if err := domain.DecodeJSON(body, into); err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	return nil
}

// writeJSON answers with a value. With an error it has written nothing.
func writeJSON(w http.ResponseWriter, code int, value any) error {
	if err := route.WriteJSON(w, code, value); err != nil {
		return withStatus(http.StatusInternalServerError, err)
	}
	return nil
}

// lineWriter returns a function that streams JSON lines to the client as they come.
func lineWriter(w http.ResponseWriter) func(line []byte) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return func(line []byte) error {
		_, _ = w.Write(line) // Flush reports the error
		_, _ = io.WriteString(w, "\n")
		return http.NewResponseController(w).Flush()
	}
}

// writeOK answers a request that has nothing more to tell.
func writeOK(w http.ResponseWriter) error {
	return writeJSON(w, http.StatusOK, map[string]bool{"ok": true})
}
