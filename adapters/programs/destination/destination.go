// Package destination finds the live servers, chooses the one that a command means,
// and makes the client for it. No command does any of that in another way.
package destination

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Destination says where a command's prompts go. It is safe for concurrent use.
type Destination struct {
	// URL, if set, is the server, and the registry is not read.
	URL *url.URL
	// Tag names a server, as [Tagged] reads it.
	Tag string
	// Dir is the folder that the prompts are about.
	Dir string
	// OnlyCovering rules out every server whose folder does not cover Dir.
	OnlyCovering bool
	// MayAsk lets a user at a terminal choose between servers. Otherwise several are an error.
	MayAsk bool
	// Meta goes with every prompt.
	Meta map[string]string
	// Warn, if set, is told when the server is another folder's and the user did not name it. Another repository's is then refused.
	Warn func(format string, args ...any)

	mu       sync.Mutex
	previous domain.ServerInfo // the server that was chosen last
}

// ParseURL reads a server's address, with or without its "http://". An error names the setting that it came from.
func ParseURL(setting, address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || strings.ContainsAny(address, "?#@") {
		return nil, fmt.Errorf("%s must be a server's address, such as http://127.0.0.1:24817", setting)
	}
	return parsed, nil
}

// Connect returns a session that has just answered. It looks afresh each time, so a
// command that calls it before each prompt follows a session that restarts on another port.
func (d *Destination) Connect(ctx context.Context) (*Session, error) {
	if d.URL != nil {
		return d.connectByURL(ctx)
	}
	server, err := d.Choose(ctx)
	if err != nil {
		return nil, err
	}
	return &Session{
		Client:     Client(server),
		Name:       listing.Describe(server),
		ServerInfo: server,
		URL:        URL(server),
		meta:       d.Meta,
	}, nil
}

func (d *Destination) connectByURL(ctx context.Context) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	address := d.URL.String()
	channel := client.New(address).WithKey(strings.TrimSpace(os.Getenv("AIUI_KEY")))
	health, err := channel.Health(ctx)
	if err != nil {
		return nil, fmt.Errorf("no channel server answers at %s: %w", address, err)
	}
	if health.PID == 0 {
		return nil, fmt.Errorf("what answers at %s is not a channel server", address)
	}
	if health.Private && health.Instance == "" {
		return nil, fmt.Errorf("the server at %s is private, and AIUI_KEY is not set to its key, which is in the file keys/send of its cache folder", address)
	}
	port, _ := strconv.Atoi(d.URL.Port()) // zero if the address has none
	info := domain.ServerInfo{Tag: health.Tag, PID: health.PID, PPID: health.PPID, Port: port, CWD: health.CWD, Private: health.Private}
	if health.Debug {
		info.Kind = "debug"
	}
	return &Session{Client: channel, Name: address, ServerInfo: info, URL: address, isByURL: true, meta: d.Meta}, nil
}
