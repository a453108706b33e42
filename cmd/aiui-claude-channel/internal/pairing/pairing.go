// Package pairing makes the one-time links that let a page use a server with keys.
package pairing

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// Page is what is to be paired.
type Page struct {
	URL *url.URL
	// Console is set for the server's own console, which may also approve. Any other page may only send.
	Console bool
}

// ParseAddress reads a page's address as people type it. With no scheme, a name alone is
// taken for a proxy with TLS, and loopback or a name with a port for plain http.
func ParseAddress(address string) (*url.URL, error) {
	whole := strings.TrimSpace(address)
	if !strings.Contains(whole, "://") {
		host, _, _ := strings.Cut(whole, "/")
		scheme := "https://"
		if strings.Contains(host, ":") || origin.IsLoopback(host) {
			scheme = "http://"
		}
		whole = scheme + whole
	}
	parsed, err := url.Parse(whole)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil {
		return nil, fmt.Errorf("%q is not a page's address, such as http://localhost:5173", address)
	}
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	return parsed, nil
}

// Link returns the page's URL with a code in its fragment, which a browser sends to no server.
func Link(ctx context.Context, server domain.ServerInfo, page Page) (string, error) {
	code, err := newCode(ctx, server, page)
	if err != nil {
		return "", fmt.Errorf("getting a pairing code: %w", err)
	}
	separator := "#"
	if page.URL.Fragment != "" {
		separator = "&"
	}
	return page.URL.String() + separator + "aiui-pair=" + code, nil
}

func newCode(ctx context.Context, server domain.ServerInfo, page Page) (string, error) {
	key, err := keyfile.Read(keyfile.Approve)
	if err != nil {
		return "", fmt.Errorf("%w; restart the server if the key was deleted", err)
	}
	body, err := json.Marshal(map[string]any{"origin": page.URL.Scheme + "://" + page.URL.Host, "console": page.Console})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, discover.URL(server)+"/pair/codes", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := bearer.Transport{Key: key, NeedsProof: true}.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct{ Code, Error string }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Code == "" {
		return "", fmt.Errorf("the server answered %s: %s", response.Status, answer.Error)
	}
	return answer.Code, nil
}

// WriteRedirect returns a file, for the user's eyes only, that leads a browser to link.
// The link itself must not be an argument of the browser's: every user can read those.
func WriteRedirect(link string) (path string, err error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "pairing")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	removeExpired(dir)
	file, err := os.CreateTemp(dir, "*.html")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = fmt.Fprintf(file, `<!doctype html><meta charset="utf-8"><title>Pairing</title>`+
		`<meta http-equiv="refresh" content="0;url=%[1]s"><a href="%[1]s">Continue</a>`+"\n", html.EscapeString(link))
	return file.Name(), err
}

// removeExpired is done by the next run, since this one cannot tell when the browser has read its file.
func removeExpired(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
