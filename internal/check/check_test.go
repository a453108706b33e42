package check_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// recorder is a test that keeps its failure instead of stopping.
type recorder struct{ failure string }

func (*recorder) Helper() {}

func (r *recorder) Fatalf(format string, args ...any) { r.failure = fmt.Sprintf(format, args...) }

func failureOf(assertion func(check.T)) string {
	var r recorder
	assertion(&r)
	return r.failure
}

type point struct{ x, y int }

func TestSameFailsOnValuesThatDiffer(t *testing.T) {
	for name, assertion := range map[string]func(check.T){
		"slices that print alike": func(t check.T) { check.Same(t, []string{"one two"}, []string{"one", "two"}) },
		"a number and its text":   func(t check.T) { check.Same[any](t, 1, "1") },
		"nil and empty":           func(t check.T) { check.Same(t, []int{}, nil) },
		"an unexported field":     func(t check.T) { check.Same(t, point{1, 2}, point{1, 3}) },
		"an error and none":       func(t check.T) { check.Same(t, io.EOF, nil) },
		"a wrapped error":         func(t check.T) { check.Same(t, fmt.Errorf("%w", io.EOF), io.EOF) },
	} {
		if failureOf(assertion) == "" {
			t.Errorf("%s: passed", name)
		}
	}
}

func TestSamePassesOnEqualValues(t *testing.T) {
	for name, assertion := range map[string]func(check.T){
		"pointers to equal structs": func(t check.T) { check.Same(t, &point{1, 2}, &point{1, 2}) },
		"one error":                 func(t check.T) { check.Same(t, io.EOF, io.EOF) },
		"equal by an option":        func(t check.T) { check.Same(t, []int{}, nil, cmpopts.EquateEmpty()) },
	} {
		failure := failureOf(assertion)
		if failure != "" {
			t.Errorf("%s: %s", name, failure)
		}
	}
}

func TestSameMarksWhatWasWantedAndWhatCame(t *testing.T) {
	failure := failureOf(func(t check.T) { check.Same(t, point{1, 2}, point{1, 3}) })
	// go-cmp varies its white space on purpose.
	check.Mentions(t, strings.Join(strings.Fields(failure), " "), "(-want +got)", "- y: 3", "+ y: 2")
}

func TestMentionsNeedsEveryPart(t *testing.T) {
	check.Same(t, failureOf(func(t check.T) { check.Mentions(t, io.ErrUnexpectedEOF, "unexpected", "EOF") }), "")
	check.Same(t, failureOf(func(t check.T) { check.Mentions(t, io.EOF, "EOF", "disk") }), `"EOF" does not mention "disk"`)
}

func TestOKFailsOnlyOnAnError(t *testing.T) {
	check.Same(t, failureOf(func(t check.T) { check.OK(t, nil) }), "")
	check.Same(t, failureOf(func(t check.T) { check.OK(t, io.EOF) }), "EOF")
}
