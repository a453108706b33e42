package proxy

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// Target is the app's address, which is on loopback.
type Target struct {
	url  *url.URL
	port uint16
	// site means that the app has a name of its own, as under Herd, Valet and DDEV, where one port serves many sites.
	site bool
	// addresses are tried in order. They are settled at the start, so that no later answer of a resolver can lead elsewhere.
	addresses []netip.Addr
}

const resolveTimeout = 5 * time.Second

// ParseTarget reads a port, a host and a port, or a URL. A name such as shop.test must resolve to loopback alone.
func ParseTarget(text string) (Target, error) {
	return parseTarget(text, net.DefaultResolver.LookupNetIP)
}

type resolver func(ctx context.Context, network, name string) ([]netip.Addr, error)

func parseTarget(text string, resolve resolver) (Target, error) {
	address := strings.TrimSpace(text)
	if strings.Trim(address, ":0123456789") == "" {
		address = "localhost:" + strings.TrimPrefix(address, ":")
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	errMalformed := fmt.Errorf("%q is not an app's address: give a port, such as 8000, or a URL, such as http://localhost:8000", text)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.User != nil || parsed.Hostname() == "" || strings.HasSuffix(parsed.Host, ":") {
		return Target{}, errMalformed
	}
	port, err := net.LookupPort("tcp", cmp.Or(parsed.Port(), parsed.Scheme))
	if err != nil || port == 0 {
		return Target{}, errMalformed
	}
	t := Target{url: parsed, port: uint16(port), site: !origin.IsLoopback(parsed.Host)}
	if t.site {
		// A browser would name the site so, and the app compares its origin with that.
		own, _ := origin.Canonical(t.String())
		parsed.Host = cmp.Or(strings.TrimPrefix(own, parsed.Scheme+"://"), parsed.Host)
	}
	t.addresses, err = t.resolve(resolve)
	if err != nil {
		return Target{}, fmt.Errorf("%w\nFor an app on this machine, give its port alone", err)
	}
	if slices.ContainsFunc(t.addresses, func(address netip.Addr) bool { return !address.IsLoopback() }) {
		return Target{}, fmt.Errorf("%q is not on loopback, and its pages could then prompt your session: for an app on this machine, give its port alone", text)
	}
	return t, nil
}

func (t Target) resolve(resolve resolver) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(t.url.Hostname()); err == nil {
		return []netip.Addr{address}, nil
	}
	if !t.site { // a server at localhost may be on either address
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), resolveTimeout)
	defer cancel()
	return resolve(ctx, "ip", t.url.Hostname())
}

// hostFor returns the Host that the app gets. That is the browser's where it can be, so that the app's own links stay in the proxy.
func (t Target) hostFor(browsers string) string {
	if t.site {
		return t.url.Host
	}
	return browsers
}

// isAt reports whether a scheme and a host lead to the app.
func (t Target) isAt(scheme, host string) bool {
	address := url.URL{Host: host}
	port, err := net.LookupPort("tcp", cmp.Or(address.Port(), scheme))
	if err != nil || port != int(t.port) {
		return false
	}
	if t.site {
		return address.Hostname() == t.url.Hostname()
	}
	return origin.IsLoopback(host) || address.Hostname() == "0.0.0.0"
}

// String returns the app's origin.
func (t Target) String() string { return t.url.Scheme + "://" + t.url.Host }

// StablePort returns the proxy's port for this app in a folder. A browser keeps drafts and pairings by port.
// The range is above the sessions' ports, and below those that Linux gives to outgoing connections.
func (t Target) StablePort(dir string) uint16 {
	const first, end = 30000, 32768
	if t.site {
		dir += " " + t.url.Hostname() // sites share their port
	}
	return first + uint16(crc32.ChecksumIEEE(fmt.Appendf(nil, "%s:%d", dir, t.port))%(end-first))
}

// Through returns the address to open for a proxy on port. It has a name, since Next refuses hot reload to 127.0.0.1.
func (t Target) Through(port int) string {
	address := *t.url
	name := "localhost"
	if strings.HasSuffix(address.Hostname(), ".localhost") {
		name = address.Hostname()
	}
	address.Scheme, address.Host = "http", net.JoinHostPort(name, strconv.Itoa(port))
	return address.String()
}

func (t Target) dial(ctx context.Context) (conn net.Conn, err error) {
	var dialer net.Dialer
	for _, address := range t.addresses {
		conn, err = dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address.Unmap(), t.port).String())
		if err == nil {
			break
		}
	}
	return conn, err
}
