// Command proxy measures the proxy command beside an app alone, on loopback (Linux only).
//
//	proxy BINARY
//
// Requests go one at a time, to the app and through the proxy in turn. It exits with 1 if a limit is missed.
package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	requests      = 3000
	downloadBytes = 1 << 30

	mostAdded     = time.Millisecond
	mostMegabytes = 40
)

var client = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{}}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: proxy BINARY")
	}
	app := httptest.NewServer(newApp())
	defer app.Close()
	command := exec.Command(os.Args[1], "proxy", "--port", "0", app.URL)
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	var port int
	if _, err := fmt.Fscanf(stdout, `AIUI_CHANNEL_PROXY {"port":%d}`, &port); err != nil {
		return fmt.Errorf("the proxy did not start: %w", err)
	}
	proxy := fmt.Sprint("http://127.0.0.1:", port)

	var missed []error
	for _, kind := range []string{"document", "script"} {
		alone, through, err := medians(app.URL, proxy, kind, requests)
		if err != nil {
			return err
		}
		fmt.Printf("%-9s median %v alone, %v through the proxy: %v added\n", kind, alone, through, through-alone)
		if through-alone > mostAdded {
			missed = append(missed, fmt.Errorf("over %v is added to a %s", mostAdded, kind))
		}
	}
	alone, through, err := medians(app.URL, proxy, "download", 1)
	if err != nil {
		return err
	}
	peak, err := peakMegabytes(command.Process.Pid)
	if err != nil {
		return err
	}
	fmt.Printf("1 GiB     %v alone, %v through the proxy, whose memory peaked at %.1f MB\n", alone, through, peak)
	if peak >= mostMegabytes {
		missed = append(missed, fmt.Errorf("the proxy took %d MB or more", mostMegabytes))
	}
	return errors.Join(missed...)
}

// newApp serves a page of 32 kB under a policy, the same bytes as a script, and a download.
func newApp() http.Handler {
	page := "<!doctype html><html><head><title>Shop</title></head><body>" + strings.Repeat("<p>Oolong €11\n", 2000)
	app := http.NewServeMux()
	for kind, mediaType := range map[string]string{"document": "text/html", "script": "text/javascript"} {
		app.HandleFunc("/"+kind, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Length", fmt.Sprint(len(page)))
			w.Header().Set("Content-Security-Policy", "default-src 'self'")
			_, _ = io.WriteString(w, page)
		})
	}
	app.HandleFunc("/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(downloadBytes))
		block := make([]byte, 1<<20)
		for range downloadBytes / len(block) {
			_, _ = w.Write(block)
		}
	})
	return app
}

func medians(app, proxy, kind string, count int) (alone, through time.Duration, err error) {
	var times [2][]time.Duration
	for range count {
		for i, server := range []string{app, proxy} {
			start := time.Now()
			if err := fetch(server, kind); err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], time.Since(start).Round(time.Microsecond))
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return times[0][count/2], times[1][count/2], nil
}

func fetch(server, kind string) error {
	request, err := http.NewRequest(http.MethodGet, server+"/"+kind, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Sec-Fetch-Dest", kind)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", request.URL, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func peakMegabytes(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024, err
}
