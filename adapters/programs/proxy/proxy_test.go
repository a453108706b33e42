package proxy

import (
	"bufio"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	goleak.VerifyTestMain(m)
}

const (
	page     = `<!doctype html><html><head><title>Café</title></head><body>Shop</body></html>`
	tag      = `<script src="/@aiui/overlay.js" data-discovery="/@aiui/session" data-root="/shop"></script>`
	document = "Sec-Fetch-Dest: document"
)

var overlaid = strings.Replace(page, "<head>", "<head>"+tag, 1)

// browser visits a proxy.
type browser struct {
	t        *testing.T
	host     string
	client   *http.Transport
	warnings chan string
}

// resolve stands in for the system's resolver, which no test asks.
func resolve(_ context.Context, _, name string) ([]netip.Addr, error) {
	local, remote := netip.MustParseAddr("::ffff:127.0.0.1"), netip.MustParseAddr("192.0.2.1")
	if addresses := map[string][]netip.Addr{"shop.test": {local}, "blog.test": {local}, "remote.test": {remote}, "both.test": {local, remote}}[name]; addresses != nil {
		return addresses, nil
	}
	return nil, &net.DNSError{Err: "no such host", Name: name}
}

func before(t *testing.T, target string) browser {
	b := browser{t: t, client: &http.Transport{DisableCompression: true}, warnings: make(chan string, 10)}
	p := &Proxy{Target: check.Must(parseTarget(target, resolve)), Destination: &destination.Destination{Dir: "/shop"}}
	p.Say = func(format string, args ...any) { b.warnings <- fmt.Sprintf(format, args...) }
	listener, port, err := p.Listen(0)
	check.OK(t, err)
	b.host = fmt.Sprint("localhost:", port)
	ended := make(chan error)
	go func() { ended <- p.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		check.OK(t, <-ended)
		b.client.CloseIdleConnections()
	})
	return b
}

func beforeApp(t *testing.T, app http.HandlerFunc) browser {
	server := httptest.NewServer(app)
	t.Cleanup(server.Close)
	return before(t, server.URL)
}

func setAll(header http.Header, lines []string) {
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
}

// answering returns an app that gives one response. Each header is written "Name: value".
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		setAll(w.Header(), headers)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// answer is a response whose body has not been read.
type answer struct {
	status int
	header http.Header
	body   *bufio.Reader
}

func (a answer) text() string { return string(check.Must(io.ReadAll(a.body))) }

func (b browser) ask(method, path string, headers ...string) answer {
	request := check.Must(http.NewRequestWithContext(b.t.Context(), method, "http://"+b.host+path, nil))
	setAll(request.Header, headers)
	request.Host = request.Header.Get("Host")
	response, err := b.client.RoundTrip(request)
	check.OK(b.t, err)
	b.t.Cleanup(func() { _ = response.Body.Close() })
	return answer{response.StatusCode, response.Header, bufio.NewReader(response.Body)}
}

func (b browser) open(path string) answer { return b.ask(http.MethodGet, path, document) }

func TestTheTagGoesFirstInTheHeadHoweverThePageArrives(t *testing.T) {
	// § marks the place.
	for _, marked := range []string{
		"<!doctype html>\n<html lang=en>\n <head>§\n<title>a</title>",
		"<!DOCTYPE html><HTML><HEAD data-a='>' >§<META charset=utf-8>",
		"\xef\xbb\xbf<!doctype html><head>§",
		"\xef\xbb\xbf§<p>a",
		"<!-- <head> --><!doctype html><!--[if IE]><html class=old><![endif]--><html title='<head>'><head>§",
		"<?xml version='1.0'?>\r\n<html><head/>§",
		"<!doctype html>§<title><head></title>",
		"<!doctype html><html>§<header>a</header><head>",
		"<!doctype html>\n§<script>'<head>'</script>",
		"<html>§</html>",
		"\n§Warning: no such key<html><head>",
		"§< 3",
		"§caf\xe9",
		"<!doctype html>§",
		"§",
	} {
		text := strings.Replace(marked, "§", "", 1)
		for _, body := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			start, found, body, err := readHead(body)
			at := found.content
			check.OK(t, err)
			check.Same(t, string(start[:at])+"§"+string(start[at:])+string(check.Must(io.ReadAll(body))), marked)
		}
	}
}

func TestPagesAndErrorPagesGetTheTag(t *testing.T) {
	for _, status := range []int{200, 403, 404, 500} {
		got := beforeApp(t, answering(status, page, `Etag: "v1"`, "Vary: Cookie")).open("/")
		check.Same(t, got.status, status)
		check.Same(t, got.text(), overlaid)
		check.Same(t, got.header.Get("Content-Length"), fmt.Sprint(len(overlaid)))
		check.Same(t, got.header["Vary"], []string{"Cookie", "Sec-Fetch-Dest, Sec-Fetch-Mode"})
		check.Same(t, got.header.Get("Etag"), "")
	}
}

func TestAPageThatAServiceWorkerPassesOnGetsTheTag(t *testing.T) {
	b := beforeApp(t, answering(200, page))
	check.Same(t, b.ask(http.MethodGet, "/", "Sec-Fetch-Dest: empty", "Sec-Fetch-Mode: navigate").text(), overlaid)
	check.Same(t, b.ask(http.MethodGet, "/", "Sec-Fetch-Dest: iframe", "Sec-Fetch-Mode: navigate").text(), page)
}

func TestAllElseStaysAsItIs(t *testing.T) {
	const policy = "default-src 'self'"
	for name, c := range map[string]struct {
		status           int
		request, headers string
	}{
		"a fragment":       {200, "Sec-Fetch-Dest: empty", "Content-Type: text/html"},
		"a frame":          {200, "Sec-Fetch-Dest: iframe", "Content-Type: text/html"},
		"curl":             {200, "Accept: */*", "Content-Type: text/html"},
		"plain text":       {200, document, "Content-Type: text/plain"},
		"an error in JSON": {500, document, "Content-Type: application/json"},
		"a download":       {200, document, "Content-Disposition: Attachment; filename=my report.html"},
		"a range":          {206, document, "Content-Range: bytes 0-77/100"},
		"a redirect":       {302, document, "Location: /login"},
		"UTF-16":           {200, document, "Content-Type: text/html; charset=UTF-16LE"},
		"only Brotli":      {200, document, "Content-Encoding: br"},
	} {
		t.Run(name, func(t *testing.T) {
			got := beforeApp(t, answering(c.status, page, c.headers, "Content-Security-Policy: "+policy)).ask(http.MethodGet, "/", c.request)
			check.Same(t, []any{got.status, got.text(), got.header.Get("Content-Security-Policy")}, []any{c.status, page, policy})
		})
	}
}

func TestAPageThatCannotGetTheTagIsWholeAndTheUserIsTold(t *testing.T) {
	for _, text := range []string{"<!--" + strings.Repeat("-x", maxHeadBytes) + "-->" + page, "\xff\xfe<\x00p\x00>\x00"} {
		b := beforeApp(t, answering(200, text))
		check.Same(t, b.open("/odd").text() == text, true)
		check.Mentions(t, <-b.warnings, "/odd gets no overlay")
	}
}

func TestAPageThatIsCompressedUnaskedGetsTheTag(t *testing.T) {
	got := beforeApp(t, func(w http.ResponseWriter, _ *http.Request) {
		setAll(w.Header(), []string{"Content-Type: text/html", "Content-Encoding: gzip"})
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, page)
		_ = zipped.Close()
	}).open("/")
	check.Same(t, []string{got.text(), got.header.Get("Content-Encoding")}, []string{overlaid, ""})
}

func TestTheAppGetsTheRequestAsItWasWritten(t *testing.T) {
	b := beforeApp(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Content-Type"] = nil
		fmt.Fprintln(w, r.Host, r.RequestURI, r.Header)
	})
	const path = "//a/../b%2Fc?x=1;y=%zz"
	headers := []string{"User-Agent: test", "Accept-Encoding: br", `If-None-Match: "v1"`, "X-Forwarded-Proto: https"}
	got := b.ask(http.MethodGet, path, headers...)
	check.Same(t, got.text(), b.host+" "+path+` map[Accept-Encoding:[br] If-None-Match:["v1"] User-Agent:[test] X-Forwarded-Proto:[https]]`+"\n")
	check.Same(t, got.header.Get("Content-Type"), "")
	got = b.ask(http.MethodGet, "/", append(headers, document)...)
	check.Same(t, got.text(), b.host+" / map[Accept-Encoding:[identity] Sec-Fetch-Dest:[document] User-Agent:[test] X-Forwarded-Proto:[https]]\n")
}

func TestStreamsArriveBeforeTheyEnd(t *testing.T) {
	for _, c := range []struct{ header, first, want string }{
		{"Content-Type: text/html", "<html><head>\n", "<html><head>" + tag + "\n"},
		{"Content-Type: text/html", "Working…\n", tag + "Working…\n"},
		{"Content-Length: 1000", "<p>\n", tag + "<p>\n"},
		{"Content-Type: text/event-stream", "data: 1\n", "data: 1\n"},
	} {
		got := beforeApp(t, func(w http.ResponseWriter, r *http.Request) {
			answering(200, c.first, c.header)(w, r)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}).open("/")
		check.Same(t, check.Must(got.body.ReadString('\n')), c.want)
	}
}

func TestWebsocketsPass(t *testing.T) {
	b := beforeApp(t, func(w http.ResponseWriter, r *http.Request) {
		conn := check.Must(websocket.Accept(w, r, nil))
		defer func() { _ = conn.CloseNow() }()
		kind, message, _ := conn.Read(context.Background())
		_ = conn.Write(context.Background(), kind, append([]byte("got "), message...))
	})
	conn, _, err := websocket.Dial(t.Context(), "ws://"+b.host+"/hmr", nil) //nolint:bodyclose // Dial closes it
	check.OK(t, err)
	defer func() { _ = conn.CloseNow() }()
	check.OK(t, conn.Write(t.Context(), websocket.MessageText, []byte("edit")))
	_, message, err := conn.Read(t.Context())
	check.OK(t, err)
	check.Same(t, string(message), "got edit")
}

func TestAnAppWithItsOwnCertificateKeepsItsRedirectsInTheProxy(t *testing.T) {
	app := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+r.Host+"/login", http.StatusFound)
	}))
	defer app.Close()
	b := before(t, app.URL)
	check.Same(t, b.open("/").header.Get("Location"), "http://"+b.host+"/login")
}

func TestAPortAloneFindsAnAppOnIPv6(t *testing.T) {
	listener, err := net.Listen("tcp6", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	app := &httptest.Server{Listener: listener, Config: &http.Server{Handler: answering(200, page)}}
	app.Start()
	defer app.Close()
	check.Same(t, before(t, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)).open("/").text(), overlaid)
}

func TestOwnPathsAndForeignHostsNeverReachTheApp(t *testing.T) {
	b := beforeApp(t, answering(http.StatusTeapot, ""))
	for _, path := range []string{"/", "/@aiui/session", "/@aiui/overlay.js"} {
		check.Same(t, b.ask(http.MethodGet, path, "Host: rebound.test").status, http.StatusForbidden)
	}
	for _, path := range []string{"/@aiui/overlay.js", "/@aiui/overlay-panel.js?attempt=1"} {
		check.Same(t, b.ask(http.MethodGet, path).header.Get("Content-Type"), "text/javascript; charset=utf-8")
	}
	for _, path := range []string{"/overlay.js", "/@aiui/client.js", "/@aiui/"} {
		check.Same(t, b.ask(http.MethodGet, path).status, http.StatusTeapot)
	}
}

func TestAnotherAccountGetsNothing(t *testing.T) {
	b := beforeApp(t, answering(http.StatusTeapot, ""))
	conn := check.Must(check.AsNobody(t, func() (net.Conn, error) { return net.Dial("tcp", strings.Replace(b.host, "localhost", "127.0.0.1", 1)) }))
	defer conn.Close()
	w := wire{conn, bufio.NewReader(conn)}
	for _, path := range []string{"/", sessionPath, probePath, "/@aiui/overlay.js"} {
		w.write("GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
		got := w.answer(http.MethodGet)
		check.Same(t, got.status, http.StatusForbidden)
		check.Mentions(t, got.text(), "account", "--private")
	}
}

func TestWhileTheAppIsDownItsPageNamesItAndWaits(t *testing.T) {
	app := httptest.NewServer(answering(200, page))
	b := before(t, app.URL)
	check.Same(t, b.ask(http.MethodGet, probePath).text(), "true")
	app.Close()
	check.Same(t, b.ask(http.MethodGet, probePath).text(), "false")
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		got := b.ask(method, "/cart", document)
		check.Same(t, got.status, http.StatusBadGateway)
		check.Mentions(t, got.text(), "Nothing is running at "+app.URL, "<head>"+tag, "location.reload()")
	}
	check.Same(t, b.ask(http.MethodGet, "/api").text(), "Nothing is running at "+app.URL+"\n")
}

func TestARequestThatTheAppDroppedIsNotRepeatedUnasked(t *testing.T) {
	dropping := func(paths string) browser {
		return beforeApp(t, func(_ http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, paths) {
				panic(http.ErrAbortHandler)
			}
		})
	}
	reloads := func(got answer) bool {
		text := got.text()
		check.Mentions(t, text, "gave no answer")
		return strings.Contains(text, "location.reload()")
	}
	check.Same(t, reloads(dropping("/crash").open("/crash")), false)
	check.Same(t, reloads(dropping("/").ask(http.MethodPost, "/buy", document)), false)
	check.Same(t, reloads(dropping("/").open("/")), true) // as behind Docker's port
}

func TestSettingsAreTextInTheTag(t *testing.T) {
	p := &Proxy{Destination: &destination.Destination{Dir: `/café "<&>`}, Key: "F2", Side: "left"}
	check.Same(t, p.scriptTag("n1"), `<script src="/@aiui/overlay.js" data-discovery="/@aiui/session"`+
		` data-root="/caf&#233; &#34;&#60;&#38;&#62;" data-key="F2" data-side="left" nonce="n1"></script>`)
}

func TestTargets(t *testing.T) {
	for text, want := range map[string]string{
		"8000":                             "http://localhost:8000 http://localhost:1",
		":8000":                            "http://localhost:8000 http://localhost:1",
		"127.0.0.1:8000":                   "http://127.0.0.1:8000 http://localhost:1",
		"[::1]:8000":                       "http://[::1]:8000 http://localhost:1",
		"localhost":                        "http://localhost http://localhost:1",
		"HTTP://127.0.0.1:8000/admin/?q=1": "http://127.0.0.1:8000 http://localhost:1/admin/?q=1",
		"https://shop.localhost":           "https://shop.localhost http://shop.localhost:1",
		"https://Shop.test:443/cart":       "https://shop.test http://localhost:1/cart",
	} {
		target := check.Must(parseTarget(" "+text+"\n", resolve))
		check.Same(t, target.String()+" "+target.Through(1), want)
	}
	for _, text := range []string{"", "0", "70000", "localhost:x", "ftp://localhost", "http://user@localhost:8000"} {
		_, err := ParseTarget(text)
		check.Mentions(t, err, "not an app's address")
	}
	for _, text := range []string{"remote.test", "https://both.test", "192.0.2.1:8000", "0.0.0.0:8000"} {
		_, err := parseTarget(text, resolve)
		check.Mentions(t, err, "not on loopback")
	}
	_, err := parseTarget("localhost.shop.test", resolve)
	check.Mentions(t, err, "no such host", "give its port alone")
}

func TestThePortFollowsTheFolderAndTheAppButNotItsSpelling(t *testing.T) {
	port := func(dir, target string) uint16 { return check.Must(parseTarget(target, resolve)).StablePort(dir) }
	// Browsers keep drafts by port, so this value may never change.
	check.Same(t, []uint16{port("/shop", "8000"), port("/shop", "http://127.0.0.1:8000/admin")}, []uint16{30846, 30846})
	check.Same(t, port("/shop", "8001") == 30846 || port("/blog", "8000") == 30846 || port("/shop", "shop.test") == port("/shop", "blog.test"), false)
}

func TestAPageIsFetchedWholeHoweverTheBrowserRevalidates(t *testing.T) {
	b := beforeApp(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v1"`)
		http.ServeContent(w, r, "index.html", time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), strings.NewReader(page))
	})
	for _, condition := range []string{`If-None-Match: "v1"`, "If-Modified-Since: Wed, 01 Jan 2020 00:00:00 GMT"} {
		check.Same(t, b.ask(http.MethodGet, "/", condition).status, http.StatusNotModified)
		check.Same(t, b.ask(http.MethodGet, "/", document, condition).text(), overlaid)
	}
}
