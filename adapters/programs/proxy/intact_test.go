package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// wire is a connection on which a test writes requests byte for byte.
type wire struct {
	net.Conn
	answers *bufio.Reader
}

func dial(t *testing.T, host string) wire {
	conn := check.Must(net.Dial("tcp", strings.Replace(host, "localhost", "127.0.0.1", 1)))
	t.Cleanup(func() { _ = conn.Close() })
	return wire{conn, bufio.NewReader(conn)}
}

func (w wire) write(format string, args ...any) { check.Must(fmt.Fprintf(w, format, args...)) }

func (w wire) answer(method string) answer {
	response := check.Must(http.ReadResponse(w.answers, &http.Request{Method: method})) //nolint:bodyclose // the connection is closed
	return answer{response.StatusCode, response.Header, bufio.NewReader(response.Body)}
}

// message is a request as the app got it, or a response as the browser did.
type message struct {
	start  string
	header http.Header
	body   string
}

// script is what the app is to answer.
type script struct {
	status  int
	headers []string
	body    string
	chunked bool
}

// scriptedApp passes on each request that it gets, and answers it by a script. It takes any path, as Node and PHP do.
func scriptedApp(t *testing.T, next *atomic.Pointer[script], got chan<- message) (host string) {
	listener := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(conn net.Conn) {
		defer conn.Close()
		for source := bufio.NewReader(conn); ; {
			line, err := source.ReadString('\n')
			if err != nil {
				return
			}
			method, _, _ := strings.Cut(line, " ")
			r := check.Must(http.ReadRequest(bufio.NewReader(io.MultiReader(strings.NewReader(method+" / HTTP/1.1\r\n"), source))))
			r.Header.Set("Host", r.Host)
			got <- message{line, r.Header, string(check.Must(io.ReadAll(r.Body)))}
			s := next.Load()
			head := fmt.Sprintf("HTTP/1.1 %d X\r\nDate: today\r\n%s", s.status, strings.Join(s.headers, ""))
			_, _ = io.WriteString(conn, head+framed(s.body, s.chunked, method == http.MethodHead))
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

// framed returns the end of a message's header, and its body.
func framed(body string, chunked, headerOnly bool) string {
	header := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(body))
	if chunked {
		var chunks bytes.Buffer
		writer := httputil.NewChunkedWriter(&chunks)
		_, _ = io.WriteString(writer, body[:len(body)/2])
		_, _ = io.WriteString(writer, body[len(body)/2:])
		_ = writer.Close()
		header, body = "Transfer-Encoding: chunked\r\n\r\n", chunks.String()+"\r\n"
	}
	if headerOnly {
		return header
	}
	return header + body
}

func TestRandomExchangesAreTheSameThroughTheProxy(t *testing.T) {
	var next atomic.Pointer[script]
	got := make(chan message, 1)
	app := scriptedApp(t, &next, got)
	// Each connection serves every case, so a slip in following one body spoils the next request.
	direct, proxied := dial(t, app), dial(t, before(t, app).host)

	joined := func(most int, pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(drawn []string) string { return strings.Join(drawn, "") })
	}
	paths := joined(6, "a", "/", "..", "%2F", "%2f", "%", "%-o", "%25", "%zz", "|", "^", "é", "\xff", ";", "?", "&", "=", "+", "[", "{", `"`, `\`, "#", "*", ":", "@")
	bodies := joined(5, "GET /50% HTTP/1.1\r\n", "\r\n", "0\r\n", "Content-Length: 3\r\n", "\x00\xff", "é", "<p>", "&", strings.Repeat("x", 70000))
	headers := func(lines ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.Map(rapid.SampledFrom(lines), func(line string) string { return line + "\r\n" }), 0, 4)
	}
	rapid.Check(t, func(t *rapid.T) {
		method := rapid.SampledFrom([]string{"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PROPFIND"}).Draw(t, "method")
		isDocument := rapid.Bool().Draw(t, "document") && method != "HEAD"
		request := method + " /" + paths.Draw(t, "path") + " HTTP/1.1\r\nHost: localhost:1\r\n" + strings.Join(headers(
			"Cookie: a=1; b=\"é\"", "Accept: */*", "X-Empty:", "Authorization: Basic YQ==", "X-Forwarded-For: 192.0.2.1", "Range: bytes=0-1", "Origin: http://other.test",
		).Draw(t, "headers"), "")
		if isDocument {
			request += document + "\r\nAccept-Encoding: identity\r\n"
		}
		if body := bodies.Draw(t, "upload"); body != "" || method == "POST" || method == "PUT" {
			request += framed(body, body != "" && rapid.Bool().Draw(t, "chunked upload"), false)
		} else {
			request += "\r\n"
		}
		kind := rapid.SampledFrom([]string{"text/html", "text/plain", "application/json", "image/png"}).Draw(t, "type")
		s := script{
			status:  rapid.SampledFrom([]int{200, 201, 206, 302, 404, 500}).Draw(t, "status"),
			headers: append(headers("Set-Cookie: a=1; Domain=localhost", "Set-Cookie: b=2", "Location: /50%-off", "Cache-Control: no-store", "X-Odd: a,  b").Draw(t, "answer's headers"), "Content-Type: "+kind+"\r\n"),
			body:    bodies.Draw(t, "body"), chunked: rapid.Bool().Draw(t, "chunked"),
		}
		next.Store(&s)
		exchange := func(w wire) (asked, answered message) {
			w.write("%s", request)
			response := w.answer(method)
			return <-got, message{fmt.Sprint(response.status), response.header, response.text()}
		}
		wantAsked, want := exchange(direct)
		asked, answered := exchange(proxied)
		check.Same(t, asked, wantAsked)

		isPage, isTextError := kind == "text/html" && s.status != 206 && s.status != 302, kind == "text/plain" && s.status >= 400
		if isPage || isTextError {
			want.header.Set("Vary", "Sec-Fetch-Dest, Sec-Fetch-Mode")
		}
		if isDocument && isTextError {
			want.header.Set("Content-Type", "text/html")
			want.body = textPage + markup.Replace(want.body)
		}
		if isDocument && (isPage || isTextError) {
			check.Mentions(t, answered.body, tag)
			answered.body = strings.Replace(answered.body, tag, "", 1)
		}
		if s.chunked || isDocument { // reading the body has checked any length that was stated
			want.header.Del("Content-Length")
			answered.header.Del("Content-Length")
		}
		check.Same(t, answered, want)
	})
}

func TestAnUploadThatIsAnsweredEarlyArrivesWhole(t *testing.T) {
	const size = 1 << 20
	for _, early := range []string{"Content-Length: 2\r\n\r\nok", "Content-Length: 0\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n"} {
		received := make(chan int64)
		b := beforeApp(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, source, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n"+early)
			n, _ := io.CopyN(io.Discard, source, size)
			received <- n
		})
		w := dial(t, b.host)
		w.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\nx", size)
		check.Same(t, w.answer("POST").status, 200)
		w.write("%s", strings.Repeat("x", size-1))
		check.Same(t, <-received, size)
	}
}

func TestInterimAnswersChangeNothing(t *testing.T) {
	b := beforeApp(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, source, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 103 X\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK\r\n"+framed("ok", false, false))
		_, _ = io.Copy(io.Discard, source)
	})
	w := dial(t, b.host)
	w.write("POST / HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n")
	check.Same(t, w.answer("POST").status, http.StatusContinue)
	check.Same(t, w.answer("POST").header.Get("Link"), "</a.css>")
	final, err := http.ReadResponse(w.answers, nil)
	check.OK(t, err)
	defer final.Body.Close()
	check.Same(t, []any{final.StatusCode, final.Close, final.Header.Get("Content-Type")}, []any{200, false, ""})
}

func TestAnUploadThatIsCutOffNeverLooksComplete(t *testing.T) {
	outcome := make(chan error)
	b := beforeApp(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_, _ = control.EnableFullDuplex(), control.Flush()
		_, err := io.ReadAll(r.Body)
		outcome <- err
	})
	w := dial(t, b.host)
	w.write("POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n")
	w.answer("POST")
	check.OK(t, w.Close())
	check.Same(t, <-outcome != nil, true)
}

func TestARefusalEndsThoughItsUploadNeverDoes(t *testing.T) {
	b := beforeApp(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, source, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 413 X\r\n"+framed("too large", true, false))
		_, _ = io.Copy(io.Discard, source)
	})
	w := dial(t, b.host)
	w.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nx")
	check.Same(t, w.answer("POST").text(), "too large")
	_, err := w.answers.ReadByte()
	check.Mentions(t, err, "EOF")
}

func TestRedirectsToTheAppStayInTheProxy(t *testing.T) {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answering(302, "", "Location: "+r.Header.Get("To"), "Refresh: 0; url="+r.Header.Get("To"))(w, r)
	}))
	defer app.Close()
	b := before(t, app.URL)
	expand := strings.NewReplacer("APP", app.URL[len("http://127.0.0.1:"):], "OWN", b.host[len("localhost:"):])
	for given, want := range map[string]string{
		"http://localhost:APP/a%2Fb|c?d#e":  "http://localhost:OWN/a%2Fb|c?d#e",
		"HTTP://127.0.0.1:APP?a":            "http://localhost:OWN?a",
		"//[::1]:APP":                       "http://localhost:OWN",
		"http://0.0.0.0:APP/":               "http://localhost:OWN/",
		"http://tenant.localhost:APP/":      "http://tenant.localhost:OWN/",
		"http://localhost:1/":               "http://localhost:1/",
		"http://login.test:APP/":            "http://login.test:APP/",
		"/login?to=http://localhost:APP/":   "/login?to=http://localhost:APP/",
		"http://localhost:APP@login.test/a": "http://localhost:APP@login.test/a",
	} {
		header := b.ask(http.MethodGet, "/old", "To: "+expand.Replace(given)).header
		check.Same(t, []string{header.Get("Location"), header.Get("Refresh")}, []string{expand.Replace(want), "0; url=" + expand.Replace(want)})
	}
	check.Same(t, b.ask(http.MethodGet, "/old", "To: "+app.URL+"/old").header.Get("Location"), app.URL+"/old")
	check.Mentions(t, <-b.warnings, "insists on")
}

func TestAnHTTPSAppSeesItsOwnOriginAndAnotherSitesAsItIs(t *testing.T) {
	app := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Origin"), " ", r.Referer(), " ", string(check.Must(io.ReadAll(r.Body))))
	}))
	defer app.Close()
	b := before(t, app.URL)
	w := dial(t, b.host)
	for from, want := range map[string]string{"http://" + b.host: "https://" + b.host, "http://" + b.host + "0": "http://" + b.host + "0"} {
		w.write("POST / HTTP/1.1\r\nHost: %s\r\nOrigin: %s\r\nReferer: %[2]s/form\r\nContent-Length: 3\r\n\r\na=1", b.host, from)
		check.Same(t, w.answer("POST").text(), want+" "+want+"/form a=1")
	}
}

func TestASiteGetsItsOwnNameAndTheBrowserStaysOnLocalhost(t *testing.T) {
	app := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answering(302, fmt.Sprint(r.TLS.ServerName, " ", r.Host, " ", r.Header.Get("Origin")),
			"Location: https://"+r.Host+"/login", "Set-Cookie: domain=1; Domain=.shop.test; HttpOnly")(w, r)
	}))
	defer app.Close()
	site := "shop.test" + app.URL[len("https://127.0.0.1"):]
	b := before(t, "https://"+site)
	got := b.ask(http.MethodPost, "/", "Origin: http://"+b.host)
	check.Same(t, got.text(), "shop.test "+site+" https://"+site)
	check.Same(t, []string{got.header.Get("Location"), got.header.Get("Set-Cookie")}, []string{"http://" + b.host + "/login", "domain=1; HttpOnly"})
	check.Same(t, b.ask(http.MethodGet, "/", "Host: "+site).status, http.StatusForbidden)
}

func TestAnEmptyCompressedPageIsAPage(t *testing.T) {
	got := beforeApp(t, answering(200, "", "Content-Encoding: gzip")).open("/")
	check.Same(t, []any{got.status, got.text()}, []any{200, tag})
}

func TestAPolicyInAMetaTagIsWidened(t *testing.T) {
	const session = "http://127.0.0.1:* ws://127.0.0.1:*"
	filler := "<style>" + strings.Repeat("a{}", 20000) + "</style>"
	const quoted = `<script>'<meta http-equiv=content-security-policy content="img-src a">'</script>`
	for given, want := range map[string]string{
		filler + `<META content='connect-src a' HTTP-EQUIV=Content-Security-Policy />`:      tag + filler + `<meta content="connect-src a OWN/@aiui/ ` + session + `" http-equiv="Content-Security-Policy">`,
		`<meta http-equiv=content-security-policy content="script-src 'nonce-n1'">`:         strings.Replace(tag, "><", ` nonce="n1"><`, 1) + `<meta http-equiv=content-security-policy content="script-src 'nonce-n1'">`,
		`</head><meta http-equiv=content-security-policy content="img-src &#39;self&#39;">`: tag + `</head><meta http-equiv="content-security-policy" content="img-src 'self' data: blob:">`,
		quoted: tag + quoted,
	} {
		b := beforeApp(t, answering(200, "<head>"+given+"<p>Tea"))
		check.Same(t, b.open("/").text(), "<head>"+strings.Replace(want, "OWN", b.host, 1)+"<p>Tea")
	}
}

func TestTheEncodingStaysWithinABrowsersReach(t *testing.T) {
	const charset = `<meta charset="shift_jis">`
	for _, policy := range []string{"", `<meta http-equiv=content-security-policy content="default-src 'self'">`} {
		for _, end := range []int{200, 960, charsetWindow} {
			start := "<head>" + policy + "<title>"
			start += strings.Repeat("x", end-len(start+"</title>"+charset)) + "</title>"
			got := beforeApp(t, answering(200, start+charset+"<script>app()</script>")).open("/").text()
			check.Mentions(t, got[:min(len(got), charsetWindow)], charset)
			beforeTheApp, _, _ := strings.Cut(got, "app()")
			check.Mentions(t, beforeTheApp, tag)
		}
	}
}

func TestAnErrorInPlainTextIsShownAsTextWithTheOverlay(t *testing.T) {
	const text = "\ncaf\xe9 <b> &lt;\n"
	for given, want := range map[string]string{"text/plain; charset=latin1": "text/html; charset=latin1", "": "text/html"} {
		b := beforeApp(t, answering(500, text, "Content-Type: "+given))
		got := b.open("/")
		check.Same(t, []any{got.status, got.header.Get("Content-Type")}, []any{500, want})
		check.Mentions(t, got.text(), "<head>"+tag, "<pre wrap>\n\ncaf\xe9 &lt;b&gt; &amp;lt;\n")
		check.Same(t, b.ask(http.MethodGet, "/", "Sec-Fetch-Dest: empty").text(), text)
	}
	check.Same(t, beforeApp(t, answering(404, "\x89PNG\r\n\x1a\n", "Content-Type: ")).open("/").text(), "\x89PNG\r\n\x1a\n")
}
