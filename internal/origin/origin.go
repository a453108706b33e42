// Package origin reads the origins and host names that browsers send and users type.
package origin

import (
	"net/netip"
	"net/url"
	"strings"
)

// Canonical spells an origin as browsers send it.
func Canonical(origin string) (string, bool) {
	origin = strings.ToLower(origin)
	if origin == "null" {
		return origin, true
	}
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host || strings.ContainsAny(origin, "*,") {
		return "", false
	}
	switch parsed.Scheme {
	case "http":
		origin = strings.TrimSuffix(origin, ":80")
	case "https":
		origin = strings.TrimSuffix(origin, ":443")
	}
	return origin, true
}

// Names reports whether origin is that of a page which was loaded, over http or https, with this Host.
func Names(origin, host string) bool {
	given, ok := Canonical(origin)
	plain, _ := Canonical("http://" + host)
	secure, _ := Canonical("https://" + host)
	return ok && (given == plain || given == secure)
}

// HostName returns a Host without its port, in lower case, or "" if it is no Host.
func HostName(hostPort string) string {
	parsed, err := url.Parse("http://" + hostPort)
	if err != nil || parsed.Host != hostPort {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// IsLoopback judges a host, with or without a port, by its spelling alone.
func IsLoopback(hostPort string) bool {
	host := HostName(hostPort)
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") && !strings.ContainsAny(host, ",:")
}
