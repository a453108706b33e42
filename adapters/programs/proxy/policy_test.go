package proxy

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestAPolicyIsWidenedByWhatTheOverlayNeedsAndNoMore(t *testing.T) {
	expand := strings.NewReplacer("OWN", "localhost:1/@aiui/", "SESSION", "http://127.0.0.1:* ws://127.0.0.1:*")
	for _, c := range []struct{ given, want, nonce string }{
		{given: "frame-ancestors 'none';  style-src 'self';", want: "frame-ancestors 'none';  style-src 'self';"},
		{given: "default-src 'self'; base-uri 'none'", want: "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' SESSION; base-uri 'none'"},
		{given: "default-src 'none'", want: "default-src 'none'; img-src data: blob:; connect-src OWN SESSION; script-src OWN"},
		{given: "img-src data: cdn.test; IMG-SRC *", want: "img-src data: cdn.test blob:; IMG-SRC *"},
		{given: "Connect-Src 'NONE'", want: "connect-src OWN SESSION"},
		{given: "script-src 'unsafe-inline' cdn.test", want: "script-src 'unsafe-inline' cdn.test OWN"},
		{given: "script-src 'none'; script-src-elem cdn.test", want: "script-src 'none'; script-src-elem cdn.test OWN"},
		{given: "script-src 'nonce-aB+=' 'strict-dynamic'", want: "script-src 'nonce-aB+=' 'strict-dynamic'", nonce: "aB+="},
		{given: "script-src 'nonce-a', script-src 'nonce-b'", want: "script-src 'nonce-a',script-src 'nonce-b' 'nonce-a'", nonce: "a"},
	} {
		for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"} {
			header := http.Header{name: {"sandbox allow-scripts", c.given}}
			check.Same(t, widenPolicies(header, "localhost:1"), c.nonce)
			check.Same(t, header, http.Header{name: {"sandbox allow-scripts", expand.Replace(c.want)}})
		}
	}
}

func TestAPolicyOfHashesAloneGetsAFreshNonce(t *testing.T) {
	const given = "script-src 'self' 'sha256-abc=' 'strict-dynamic'"
	widen := func() string {
		header := http.Header{"Content-Security-Policy": {given}}
		nonce := widenPolicies(header, "localhost:1")
		check.Same(t, header.Get("Content-Security-Policy"), given+" 'nonce-"+nonce+"'")
		return nonce
	}
	if first, second := widen(), widen(); first == second {
		t.Errorf("the nonce is %q twice", first)
	}
}
