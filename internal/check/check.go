// Package check holds the assertions that the project's tests share.
package check

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// T is the part of a test that an assertion needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Same fails with a diff unless got equals want, as [cmp.Equal] judges it with the options.
// Unexported fields count, and a nil slice or map differs from an empty one.
func Same[Value any](t T, got, want Value, options ...cmp.Option) {
	t.Helper()
	allFields := cmp.Exporter(func(reflect.Type) bool { return true })
	diff := cmp.Diff(want, got, allFields, cmp.Options(options))
	if diff != "" {
		t.Fatalf("values differ (-want +got):\n%.4000s", diff)
	}
}

// Mentions fails unless a value, such as an error, prints with each of the parts in it.
func Mentions(t T, value any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(value)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%.1200q does not mention %q", text, part)
		}
	}
}

// OK fails on an error.
func OK(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// AllocatesUnder fails unless the process allocates less than limit bytes during work. Unlike time,
// that measures work on a busy machine. No other test may run meanwhile.
func AllocatesUnder(t T, limit uint64, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated >= limit {
		t.Fatalf("%d bytes were allocated, and the limit is %d", allocated, limit)
	}
}

// Must returns value, and panics on an error.
func Must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

// Zeros is an endless reader that costs nothing. It leaves the buffer as it finds it.
type Zeros struct{}

func (Zeros) Read(into []byte) (int, error) { return len(into), nil }
