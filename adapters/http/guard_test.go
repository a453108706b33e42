package http

import (
	"regexp"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestGuardOnHosts(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST:9": true, "app.localhost:80": true, "127.0.0.1:1": true, "127.9.9.9": true, "[::1]:8080": true,
		"": false, "other.test": false, "localhost.other.test": false, "127.0.0.1.other.test": false, "notlocalhost": false, "0.0.0.0": false,
		"other.test@localhost": false, "other.test/.localhost": false, "other.test#.localhost": false, "localhost:x": false, "[::2]": false,
	} {
		t.Run(host, func(t *testing.T) { check.Same(t, guard{}.check(host, nil) == nil, want) })
	}
}

func TestGuardOnOrigins(t *testing.T) {
	g := check.Must(newGuard([]string{" HTTPS://Staging.test:443/", "chrome-extension://abc"}, nil))
	for origin, want := range map[string]bool{
		"http://localhost:5173": true, "https://app.localhost": true, "http://[::1]:8080": true, "https://staging.test": true, "chrome-extension://abc": true,
		"": false, "null": false, "http://staging.test": false, "https://staging.test:8443": false, "http://localhost.other.test": false,
		"ftp://localhost": false, "chrome-extension://localhost": false, "http://localhost@other.test": false, "http://localhost, http://other.test": false,
	} {
		t.Run(origin, func(t *testing.T) { check.Same(t, g.check("localhost", []string{origin}) == nil, want) })
	}
	check.Mentions(t, g.check("localhost", []string{"http://localhost", "null"}), "--allow-origin")
	check.OK(t, check.Must(newGuard([]string{"null"}, nil)).check("localhost", []string{"null"}))
	for _, wrong := range []string{"*", "staging.test", "https://*.test", "https://staging.test/app"} {
		_, err := newGuard([]string{wrong}, nil)
		check.Mentions(t, err, "is not an origin")
	}
}

func TestGuardOnAllowedHosts(t *testing.T) {
	g := check.Must(newGuard(nil, []string{"host.docker.internal", " HTTPS://Laptop.test/ ", "relay.test:8080"}))
	for _, each := range []struct {
		host, origin string
		want         bool
	}{
		{"host.docker.internal:24817", "http://host.docker.internal:24817", true},
		{"laptop.test", "https://laptop.test", true},
		{"laptop.test:443", "https://laptop.test", true},
		{"relay.test:9", "http://localhost:5173", true},
		{"laptop.test", "https://laptop.test:5173", false},
		{"laptop.test", "http://host.docker.internal", false},
		{"localhost", "https://laptop.test", false},
		{"sub.laptop.test", "https://sub.laptop.test", false},
		{"other.test@laptop.test", "http://localhost", false},
	} {
		t.Run(each.host+" "+each.origin, func(t *testing.T) { check.Same(t, g.check(each.host, []string{each.origin}) == nil, each.want) })
	}
	for _, wrong := range []string{"", "*", "*.test", "a.test/app", "a.test b.test"} {
		_, err := newGuard(nil, []string{wrong})
		check.Mentions(t, err, "is not a host")
	}
}

func FuzzGuard(f *testing.F) {
	const loopback = `(localhost|[^/@#?:\\ ]*\.localhost|127(\.\d+){3}|\[[0:]*(1|ffff:127[\d.]+|ffff:7f[\da-f:]+)\])(:\d*)?$`
	hosts, origins := regexp.MustCompile(`(?i)^`+loopback), regexp.MustCompile(`(?i)^https?://`+loopback)
	f.Add("localhost:1", "http://a.localhost")
	f.Add("[::1]", "https://127.0.0.1:443")
	f.Fuzz(func(t *testing.T, host, origin string) {
		if (guard{}).check(host, nil) == nil && !hosts.MatchString(host) {
			t.Fatalf("the host %q got in", host)
		}
		if (guard{}).check("localhost", []string{origin}) == nil && !origins.MatchString(origin) {
			t.Fatalf("the origin %q got in", origin)
		}
	})
}
