// Package open makes the links that open a page in a browser, and pair it with a server.
package open

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// Page is a page to open.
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

// pairingLink returns the page's URL with a code in its fragment, which a browser sends to no server.
func pairingLink(ctx context.Context, server *destination.Session, page Page) (string, error) {
	code, err := newPairingCode(ctx, server, page)
	if err != nil {
		return "", fmt.Errorf("getting a pairing code: %w", err)
	}
	separator := "#"
	if page.URL.Fragment != "" {
		separator = "&"
	}
	return page.URL.String() + separator + "aiui-pair=" + code, nil
}

func newPairingCode(ctx context.Context, server *destination.Session, page Page) (string, error) {
	approver, err := server.Approver()
	if err != nil {
		return "", err
	}
	var answer struct {
		Code string `json:"code"`
	}
	request := map[string]any{"origin": page.URL.Scheme + "://" + page.URL.Host, "console": page.Console}
	err = approver.Call(ctx, http.MethodPost, "/pair/codes", nil, request, &answer)
	return answer.Code, err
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
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()).Abs() > time.Minute {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// Link returns the page's URL, with a pairing code if the page needs one.
func Link(ctx context.Context, server *destination.Session, page Page) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	if page.Console {
		if err := checkHost(ctx, server, page.URL.Host); err != nil {
			return "", err
		}
	}
	health, err := server.Client.Health(ctx)
	if err != nil {
		return "", err
	}
	if health.Private || health.Approvals && page.Console {
		return pairingLink(ctx, server, page)
	}
	return page.URL.String(), nil
}

// checkHost keeps the user from carrying a link to another device, only to be refused there.
func checkHost(ctx context.Context, server *destination.Session, host string) error {
	err := server.Client.Call(ctx, http.MethodGet, "/health", http.Header{"Host": {host}}, nil, &struct{}{})
	if destination.StatusOf(err) == http.StatusForbidden {
		return fmt.Errorf("the server does not accept the host %s; start it with --allow-host", host)
	}
	return err
}
