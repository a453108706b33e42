package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const (
	// probePath answers whether the app is up.
	probePath    = ownPath + "up"
	probeTimeout = 2 * time.Second
)

// outage speaks for an app that gives no answer.
type outage struct {
	proxy     *Proxy
	transport http.RoundTripper
}

// isUp takes any answer for a yes. An open port would not do, since Docker keeps one open while its app is down.
func (o outage) isUp(ctx context.Context, host string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, o.proxy.Target.String()+probePath, nil)
	if err != nil {
		return false
	}
	request.Host = host
	response, err := o.transport.RoundTrip(request)
	if err == nil {
		_ = response.Body.Close()
	}
	return err == nil
}

// serveProbe always gives 200, or the overlay would count each probe among the page's errors.
func (o outage) serveProbe(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, o.isUp(r.Context(), o.proxy.Target.hostFor(r.Host)))
}

// explain answers a request that failed. The page reloads by itself only where that cannot repeat an action, or fail for ever.
func (o outage) explain(w http.ResponseWriter, r *http.Request, cause error) {
	app := o.proxy.Target
	failure, _ := errors.AsType[*net.OpError](cause)
	unsent := failure != nil && failure.Op == "dial"
	problem := fmt.Sprintf("The app at %s gave no answer: %v", app, cause)
	if unsent {
		problem = fmt.Sprintf("Nothing is running at %s", app)
	}
	w.Header().Set("Cache-Control", "no-store")
	if !wantsDocument(r) {
		http.Error(w, problem, http.StatusBadGateway)
		return
	}

	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	advice := "<p>The app may have acted on this request. Reload to send it again.</p>"
	if unsent || r.Method == http.MethodGet && !o.isUp(ctx, r.Host) {
		advice = "<p>This page reloads once the app is up.</p>\n" + reloadScript
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusBadGateway)
	fmt.Fprintf(w, outagePage, o.proxy.scriptTag(""), escape(problem), advice)
}

const outagePage = `<!doctype html>
<html lang="en">
<head>%s
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Waiting for the app</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 36em; margin: 20vh auto; padding: 0 1em; overflow-wrap: anywhere }
  h1 { font-size: 1.3em }
</style>
</head>
<body>
<h1>%s</h1>
%s
</body>
</html>
`

const reloadScript = `<script type="module">
  const isUp = () => fetch("` + probePath + `").then((response) => response.json()).catch(() => false);
  do await new Promise((resolve) => setTimeout(resolve, 500));
  while (!(await isUp()));
  location.reload();
</script>`
