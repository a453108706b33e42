package app_test

import (
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// watchedRegistry tells of each entry that is added.
type watchedRegistry struct {
	fake.Registry
	added chan domain.ServerInfo
}

func (w *watchedRegistry) Add(info domain.ServerInfo) error {
	defer func() { w.added <- info }()
	return w.Registry.Add(info)
}

func TestALiveServerRestoresItsEntryWithItsNextPrompt(t *testing.T) {
	registry := &watchedRegistry{added: make(chan domain.ServerInfo, 2)}
	r := start(t, app.Config{Registry: registry})
	check.OK(t, registry.Remove((<-registry.added).PID))
	r.post("/prompt", `{"text":"x"}`)
	check.Same(t, <-registry.added, r.Info())
	check.OK(t, r.Close())
	check.Same(t, len(check.Must(registry.List())), 0)
}
