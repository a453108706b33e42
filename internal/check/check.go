// Package check holds the assertions that the project's tests share.
package check

import (
	"fmt"
	"strings"
)

// T is the part of a test that an assertion needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Same fails unless two values print alike, so want may be written as text.
func Same(t T, got, want any) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Fatalf("got  %.800s\nwant %.800s", g, w)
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
