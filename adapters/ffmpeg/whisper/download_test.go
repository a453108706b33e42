package whisper

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const weights = "0123456789"

// hub serves weights behind a redirect. Its first answers break off, each after the number of bytes in breaks.
func hub(t *testing.T, ignoresRanges bool, breaks ...int) (url string, ranges func() []string) {
	asked := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/storage" {
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(weights))))
			http.Redirect(w, r, "/storage", http.StatusFound)
			return
		}
		if len(asked) < len(breaks) {
			w = breaking{w, breaks[len(asked)]}
		}
		asked <- r.Header.Get("Range")
		if ignoresRanges {
			r.Header.Del("Range")
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
	}))
	t.Cleanup(server.Close)
	return server.URL, func() (all []string) {
		for len(asked) > 0 {
			all = append(all, <-asked)
		}
		return all
	}
}

type breaking struct {
	http.ResponseWriter
	after int
}

func (b breaking) Write(data []byte) (int, error) { return b.ResponseWriter.Write(data[:b.after]) }

func TestDownloadGoesOnWhereItStopped(t *testing.T) {
	url, ranges := hub(t, false, 3, 4, 0)
	path := filepath.Join(t.TempDir(), "model.bin")
	check.Mentions(t, download(t.Context(), url, path), "unexpected EOF", "run the command again")
	check.Same(t, isFile(path), false)
	check.OK(t, download(t.Context(), url, path))
	check.Same(t, ranges(), []string{"", "bytes=3-", "bytes=7-", "bytes=7-"})
	check.Same(t, string(check.Must(os.ReadFile(path))), weights)
}

func TestDownloadEndsWholeWhateverWasLeft(t *testing.T) {
	for _, left := range []string{"012", "old", weights, "a longer, older model"} {
		for _, ignoresRanges := range []bool{false, true} {
			url, _ := hub(t, ignoresRanges)
			path := filepath.Join(t.TempDir(), "model.bin")
			check.OK(t, os.WriteFile(path+".partial", []byte(left), 0o600))
			check.OK(t, download(t.Context(), url, path))
			check.Same(t, string(check.Must(os.ReadFile(path))), weights)
			check.Same(t, isFile(path+".partial"), false)
		}
	}
}

func TestDownloadThatGetsNoFurtherGivesUp(t *testing.T) {
	url, ranges := hub(t, true, 5, 3, 5, 3)
	check.Mentions(t, download(t.Context(), url, filepath.Join(t.TempDir(), "model.bin")), "unexpected EOF")
	check.Same(t, len(ranges()), 2)
}
