package schema

import "regexp/syntax"

// patternBudget is the number of instructions that a schema's patterns may still compile to.
// Counted repeats make a short pattern huge, so a page could otherwise use up the server's
// memory.
type patternBudget int

func newPatternBudget(schemaBytes int) patternBudget { return patternBudget(2048 + schemaBytes) }

// trySpend takes a pattern's cost from the budget. It takes nothing, and reports false, if the
// pattern costs more than is left or Go cannot parse it.
func (b *patternBudget) trySpend(pattern string) bool {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	cost := patternBudget(estimateInstructions(parsed))
	if cost > *b {
		return false
	}
	*b -= cost
	return true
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
