package http

import (
	"errors"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// maxPublishBytes is that of a message on /session.
const maxPublishBytes = 4 << 20

func (s *Server) getPeers(w http.ResponseWriter, _ *http.Request) error {
	peers, armed := s.options.Bus.Peers()
	return writeJSON(w, http.StatusOK, struct {
		OK    bool          `json:"ok"`
		Peers []domain.Peer `json:"peers"`
		Armed bool          `json:"armed"`
	}{true, peers, armed})
}

func (s *Server) postPublish(w http.ResponseWriter, r *http.Request) error {
	body, err := s.readText(r.Body, "", maxPublishBytes)
	if err != nil {
		return err
	}
	delivered, armed, err := s.options.Bus.Publish(body)
	if err != nil {
		return err
	}
	if len(delivered) == 0 {
		return withStatus(http.StatusNotFound, errors.New("no connected view matches; GET /session/peers lists them"))
	}
	return writeJSON(w, http.StatusOK, struct {
		OK        bool          `json:"ok"`
		Delivered []domain.Peer `json:"delivered"`
		Armed     bool          `json:"armed"`
	}{true, delivered, armed})
}
