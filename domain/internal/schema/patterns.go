package schema

import "regexp/syntax"

// patternBudget is the number of instructions that a schema's patterns may still
// compile to. Counted repeats make a short pattern huge, so a page could
// otherwise use up the server's memory.
type patternBudget int

func newPatternBudget(schemaBytes int) patternBudget { return patternBudget(2048 + schemaBytes) }

// affords reports whether Go can run a pattern within what is left, and takes that much.
func (b *patternBudget) affords(pattern string) bool {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	cost := patternBudget(instructions(parsed))
	if cost > *b {
		return false
	}
	*b -= cost
	return true
}

func instructions(pattern *syntax.Regexp) int {
	count := 1 + len(pattern.Rune)/8
	if pattern.Op == syntax.OpLiteral {
		count = len(pattern.Rune)
	}
	for _, part := range pattern.Sub {
		count += instructions(part)
	}
	return count * max(1, pattern.Min, pattern.Max)
}
