package watch

import "strings"

// shape is how one language prints a trace, apart from its indented lines, which belong in any case.
// Its functions get a line less its label and indent, and may be nil.
type shape struct {
	// begins knows the line that names the fault. It may stand under a logger's line, but not under another fault.
	begins func(text string) bool
	// awaitsMessage knows whether that line leaves the message for a later one, which may say anything.
	awaitsMessage func(text string) bool
	// marks begin the lines that show this shape under any first line.
	marks []string
	// inner begin the lines that belong once the shape is known, and isInner knows any others.
	inner   []string
	isInner func(text string) bool
}

// shapes has a real sample for each row, in testdata or in the tests.
var shapes = []shape{
	{ // Node, and Java
		begins: namesException,
		marks:  []string{"Caused by"},
	},
	{ // Python
		begins:        opensTraceback,
		awaitsMessage: opensTraceback,
	},
	{ // Go
		marks:   []string{"goroutine ", "created by ", "[signal ", "panic(", "...additional frames"},
		isInner: callsGoFunction,
	},
	{ // Rust's panics
		begins:        opensPanic,
		awaitsMessage: func(text string) bool { return strings.HasSuffix(text, ":") }, // before 1.73 it was on the same line
		marks:         []string{"stack backtrace:"},
		inner:         []string{"note: "},
	},
	{ // Rust's compiler
		marks:   []string{"--> "},
		inner:   []string{"note: ", "help: ", "..."},
		isInner: quotesSource,
	},
	{ // PHP, and its logger Monolog
		marks:   []string{"Stack trace:", "[stacktrace]"},
		inner:   []string{"Next ", "[previous exception] ", `"}`},
		isInner: func(text string) bool { return hasShape(text, "#0") },
	},
	{ // Rails
		begins:  namesRailsException,
		inner:   []string{"):", "Did you mean?", "LINE ", "DETAIL: ", "HINT: "}, // Ruby's and PostgreSQL's messages have several lines
		isInner: namesRubyFrame,
	},
	{ // Elixir
		begins: func(text string) bool { return strings.HasPrefix(text, "** (") },
		inner:  []string{"Last message", "State: ", "Client #PID<"},
	},
	{ // .NET
		begins: func(text string) bool { return strings.HasPrefix(text, "Unhandled exception. ") },
		marks:  []string{"--- End of "},
	},
}

// pythonChains begin the lines that announce a further traceback.
var pythonChains = []string{"During handling of the above exception", "The above exception was the direct cause"}

func opensTraceback(text string) bool {
	return strings.HasSuffix(text, "Traceback (most recent call last):")
}

func opensPanic(text string) bool {
	// It runs on most lines, and one byte is found much sooner than a phrase.
	return strings.Contains(text, "'") && strings.Contains(text, "thread '") && strings.Contains(text, " panicked at ")
}

// namesException reports whether text begins as "TypeError: …", "java.io.IOException" or "Error [CODE]: …" do.
func namesException(text string) bool {
	word := firstWord(text)
	if colon := strings.IndexByte(word, ':'); colon >= 0 {
		return isExceptionName(word[:colon])
	}
	return isExceptionName(word) && (word == text || strings.HasPrefix(text[len(word):], " ["))
}

func isExceptionName(name string) bool {
	return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
}

// namesRailsException reports whether text begins as "NoMethodError (…" or "ActiveRecord::RecordNotFound (…" do.
func namesRailsException(text string) bool {
	name := firstWord(text)
	return strings.HasPrefix(text[len(name):], " (") && name != "" && isUpper(name[0]) && (isExceptionName(name) || strings.Contains(name, "::"))
}

// namesRubyFrame knows "app/models/cart.rb:2:in 'sum'", a template's "app/views/cart.html.erb:2", and a gem's "rack (2.2.6) lib/rack.rb:9:in 'call'".
func namesRubyFrame(text string) bool {
	path, rest, _ := strings.Cut(text, ":")
	digits := spanOf(rest, isDigit)
	return digits > 0 && (strings.HasPrefix(rest[digits:], ":in ") || digits == len(rest) && !strings.Contains(path, " "))
}

// quotesSource knows a numbered line of source, as in "15 |     let n", or of a suggested change.
func quotesSource(text string) bool {
	digits := spanOf(text, isDigit)
	return digits > 0 && beginsWithAny(text[digits:], []string{" |", " + ", " - ", " ~ "})
}

// callsGoFunction knows a frame's first line under a goroutine, such as "main.(*Cart).Total(0x0, 0x1)".
func callsGoFunction(text string) bool {
	return strings.HasSuffix(text, ")") && namesGoFunction(text[:max(0, strings.LastIndexByte(text, '('))])
}

// namesGoFunction knows such a line as loggers print it, with no arguments.
func namesGoFunction(text string) bool {
	return firstWord(text) == text && !strings.ContainsAny(text, "\t:=\",{") && strings.Contains(strings.Trim(text, "."), ".")
}
