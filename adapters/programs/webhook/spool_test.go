package webhook

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// TestStoredDeliveries holds the format of a spool, which a later release must still read.
func TestStoredDeliveries(t *testing.T) {
	cache := t.TempDir()
	s := spoolOf(cache, "/shop", "secret", "Triage.")
	check.Same(t, s.path(), filepath.Join(cache, "webhooks", "11412c7a004f9d3ab51345272dc168f4"))
	const first, second = "1767323045000000000-8b53639f152c8fc6ef30802fde462ba0", "1767323045000000001-"
	check.OK(t, os.MkdirAll(s.path("known"), 0o700))
	for name, content := range map[string]string{
		first + ".delivery.v1":  `{"id":"d1","event":"push","type":"text/csv"}` + "\na,b\n",
		second + ".delivery.v1": "{}\n",
		first + ".batch.v1":     `{"deliveries":["` + first + `"],"prompt":"p1","replaces":"p0"}`,
	} {
		check.OK(t, os.WriteFile(s.path(name), []byte(content), 0o600))
	}
	batches, waiting, err := s.contents()
	check.OK(t, err)
	check.Same(t, []any{batches, waiting, s.key(first)}, []any{[]batch{{[]string{first}, "p1", "p0"}}, []string{second}, "webhook-d1100a4bf972fe6256cf9a937d3aaf2a"})
	d := check.Must(s.open(first))
	check.Same(t, []any{d.labels, string(check.Must(io.ReadAll(d)))}, []any{labels{"d1", "push", "text/csv"}, "a,b\n"})
	check.OK(t, d.Close())

	check.OK(t, s.finish(batches[0]))
	check.Must(os.Stat(s.path("known", idOf(first))))
	_, err = s.add(t.Context(), delivery{labels: labels{ID: "d1"}})
	check.Mentions(t, err, errKnown.Error())
}

func TestLimitOnKeptDeliveries(t *testing.T) {
	for _, c := range []struct{ files, bytes int64 }{{maxKept - 1, 0}, {1, maxKeptBytes - 1}} {
		s := spool(t.TempDir())
		for i := range c.files {
			file := check.Must(os.Create(s.path(fmt.Sprintf("%019d-%s", i, deliverySuffix))))
			check.OK(t, file.Truncate(c.bytes))
			check.OK(t, file.Close())
		}
		check.Must(s.add(t.Context(), delivery{body: []byte("x")}))
		_, err := s.add(t.Context(), delivery{body: []byte("x")})
		check.Mentions(t, err, errFull.Error())
	}
}

func TestWhatAnotherWebhookLeftBehindExpiresToo(t *testing.T) {
	var said string
	c := newCourier(&Request{Cache: t.TempDir(), PerMinute: 1, Say: func(format string, args ...any) { said += fmt.Sprintf(format, args...) }})
	other := spoolOf(c.Cache, "", "", "An earlier instruction.")
	name := check.Must(other.add(t.Context(), delivery{labels: labels{ID: "d1", Event: "push"}}))
	check.OK(t, os.Chtimes(other.path(name+deliverySuffix), time.Time{}, time.Now().Add(-keptFor-time.Minute)))
	c.sweep(t.Context())
	check.Mentions(t, said, "push delivery d1 expired", "another webhook's")
	check.Same(t, check.Must(other.names(deliverySuffix)), nil)
}
