package proxy

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
)

const sessionPath = ownPath + "session"

// serveSession tells a page where its session is, and no more. The page then connects by itself,
// so the server's guard sees its true origin, and a private server asks it to pair.
func (p *Proxy) serveSession(w http.ResponseWriter, r *http.Request) {
	// Having no session is normal, and an error status would fill the browser's console.
	var found struct {
		URL          string `json:"url,omitzero"`
		Error        string `json:"error,omitzero"`
		Unresponsive bool   `json:"unresponsive,omitzero"`
	}
	var err error
	if found.URL, err = p.Destination.URLForPage(r.Context()); err != nil {
		found.Error, found.Unresponsive = err.Error(), errors.Is(err, destination.ErrUnresponsive)
	}
	writeJSON(w, found)
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true)) // a reader who has left cannot be told
}
