package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// Target is the app's address, which is on loopback.
type Target struct {
	url  *url.URL
	port uint16
}

// ParseTarget reads a port, a host and a port, or a URL.
func ParseTarget(text string) (Target, error) {
	address := strings.TrimSpace(text)
	if strings.Trim(address, ":0123456789") == "" {
		address = "localhost:" + strings.TrimPrefix(address, ":")
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	errMalformed := fmt.Errorf("%q is not an app's address: give a port, such as 8000, or a URL, such as http://localhost:8000", text)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.User != nil || strings.HasSuffix(parsed.Host, ":") {
		return Target{}, errMalformed
	}
	port, err := net.LookupPort("tcp", cmp.Or(parsed.Port(), parsed.Scheme))
	if err != nil || port == 0 {
		return Target{}, errMalformed
	}
	if !origin.IsLoopback(parsed.Host) {
		return Target{}, fmt.Errorf("%q is not on loopback, and its pages could then prompt your session: for an app on this machine, give its port alone", text)
	}
	return Target{parsed, uint16(port)}, nil
}

// String returns the app's origin.
func (t Target) String() string { return t.url.Scheme + "://" + t.url.Host }

// StablePort returns the proxy's port for this app in a folder. A browser keeps drafts and pairings by port.
// The range is above the sessions' ports, and below those that Linux gives to outgoing connections.
func (t Target) StablePort(dir string) uint16 {
	const first, end = 30000, 32768
	return first + uint16(crc32.ChecksumIEEE(fmt.Appendf(nil, "%s:%d", dir, t.port))%(end-first))
}

// Through returns the address to open for a proxy on port. It has a name, since Next refuses hot reload to 127.0.0.1.
func (t Target) Through(port int) string {
	address := *t.url
	name := "localhost"
	if t.isNamed() {
		name = address.Hostname()
	}
	address.Scheme, address.Host = "http", net.JoinHostPort(name, strconv.Itoa(port))
	return address.String()
}

func (t Target) isNamed() bool {
	_, err := netip.ParseAddr(t.url.Hostname())
	return err != nil
}

// transport reaches the app and nothing else, whatever a request's URL or the environment's proxy is.
func (t Target) transport() *http.Transport {
	return &http.Transport{
		DialContext:         t.dial,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
		// Servers close an idle connection after as little as 2 s, and a POST that meets that close cannot be retried.
		IdleConnTimeout: time.Second,
		// A development server's certificate is its own, and on loopback it proves no more than plain HTTP does.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}
}

// dial asks no resolver, which could answer with another machine. A server at localhost may be on either address.
func (t Target) dial(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	hosts := []string{t.url.Hostname()}
	if t.isNamed() {
		hosts = []string{"127.0.0.1", "::1"}
	}
	var dialer net.Dialer
	for _, host := range hosts {
		conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(int(t.port))))
		if err == nil {
			break
		}
	}
	return conn, err
}
