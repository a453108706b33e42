package schema

import (
	"cmp"
	"regexp/syntax"
	"strings"
)

// patterns holds a schema's patterns that can be enforced, by their declared text.
type patterns map[string]pattern

type pattern struct {
	source string // in Go's syntax
	size   int    // in instructions
}

// translatePatterns leaves out a pattern that Go cannot run, and any past a budget of instructions.
// Counted repeats make a short pattern huge, so a page could otherwise use up the server's memory.
func translatePatterns(t *tree, schemaBytes int) patterns {
	usable, unusable := patterns{}, map[string]bool{}
	budget := 2048 + schemaBytes
	add := func(declared string) {
		if unusable[declared] {
			return
		}
		translated, ok := translate(declared)
		// The library compiles a pattern anew for each use, so each is paid for.
		if ok && translated.size <= budget {
			budget -= translated.size
			usable[declared] = translated
		} else {
			delete(usable, declared)
			unusable[declared] = true
		}
	}
	for _, n := range t.nodes {
		if declared, found := n.keywords["pattern"].(string); found {
			add(declared)
		}
		if n.keyword == "patternProperties" {
			add(n.key)
		}
	}
	return usable
}

func (p patterns) has(declared string) bool {
	_, found := p[declared]
	return found
}

// hasAllOf reports whether all of a node's patternProperties can be enforced.
func (p patterns) hasAllOf(n *node) bool {
	for declared := range asMembers(n.keywords["patternProperties"]) {
		if !p.has(declared) {
			return false
		}
	}
	return true
}

// What JavaScript means by \s and \S, as the insides of a class. Go's own cover only ASCII.
const (
	spaces    = `\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}-\x{FEFF}`
	nonSpaces = `\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

// The pieces that both languages parse, and read differently, outside and inside a class.
var (
	outsideClass = map[string]string{
		`\s`: "[" + spaces + "]", `\S`: "[" + nonSpaces + "]", ".": `[^\n\r\x{2028}\x{2029}]`,
		"[^]": `(?s:.)`, "[]": `[^\x00-\x{10FFFF}]`,
	}
	insideClass = map[string]string{`\s`: spaces, `\S`: nonSpaces, "[": `\[`}
)

// translate turns a JavaScript pattern into Go's syntax, and reports whether Go can run it.
func translate(declared string) (pattern, bool) {
	var source strings.Builder
	inClass := false
	for rest := declared; rest != ""; {
		piece, differing := rest[:1], outsideClass
		switch {
		case piece == `\` && len(rest) > 1:
			piece = rest[:2]
		case !inClass && (strings.HasPrefix(rest, "[]") || strings.HasPrefix(rest, "[^]")):
			piece = rest[:strings.IndexByte(rest, ']')+1]
		}
		rest = rest[len(piece):]
		if len(piece) == 2 && strings.ContainsAny(piece, "aAzQE") {
			return pattern{}, false // an escape in Go, and a plain letter or an error in JavaScript
		}
		if inClass {
			differing = insideClass
		}
		inClass = piece == "[" || inClass && piece != "]"
		source.WriteString(cmp.Or(differing[piece], piece))
	}
	parsed, err := syntax.Parse(source.String(), syntax.Perl)
	if err != nil {
		return pattern{}, false
	}
	return pattern{source.String(), estimateInstructions(parsed)}, true
}

// estimateInstructions works out roughly how large a pattern would compile, without compiling
// it.
func estimateInstructions(pattern *syntax.Regexp) int {
	count := 1 + len(pattern.Rune)/8
	if pattern.Op == syntax.OpLiteral {
		count = len(pattern.Rune)
	}
	for _, part := range pattern.Sub {
		count += estimateInstructions(part)
	}
	return count * max(1, pattern.Min, pattern.Max)
}
