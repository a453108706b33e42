package mask

import (
	_ "embed" // for the rules
	"regexp"
	"strings"
	"sync"
)

//go:embed rules.txt
var rulesText string

// pattern is compiled when it is first needed, since most texts need few of the patterns, and most commands none.
type pattern func() *regexp.Regexp

func (p pattern) matches(text string) bool { return p().MatchString(text) }

// shape is a rule for a secret that is known by what surrounds it.
type shape struct {
	pattern      pattern
	mustBeRandom bool
	needsOneOf   []string // the empty text, if it needs none
}

// ruleTable is rules.txt, which says what each of its entries is for.
type ruleTable struct {
	patterns map[string]pattern
	shapes   []shape
	keywords keywordIndex
}

var rules = sync.OnceValue(func() *ruleTable {
	table := &ruleTable{patterns: map[string]pattern{}}
	values := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(rulesText, "\n  ", "")) {
		name, value, found := strings.Cut(strings.TrimSuffix(line, "\n"), " = ")
		if !found || strings.HasPrefix(name, "#") {
			continue
		}
		compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expand(value, values)) })
		if kind, keywords, isShape := strings.Cut(name, " "); isShape {
			keywords, needed, _ := strings.Cut(keywords, " with ")
			table.keywords.add(keywords, len(table.shapes))
			table.shapes = append(table.shapes, shape{compiled, kind == "guess", strings.Split(needed, "|")})
		} else {
			values[name], table.patterns[name] = value, compiled
		}
	}
	table.keywords.add(values["prefixes"], beginsToken)
	table.keywords.add(values["nameKeywords"], isInName)
	return table
})

// expand puts each entry's value in the place of its <<name>>.
func expand(value string, values map[string]string) string {
	before, rest, found := strings.Cut(value, "<<")
	if !found {
		return value
	}
	name, after, _ := strings.Cut(rest, ">>")
	return before + expand(values[name]+after, values)
}

// rule returns the pattern with that name.
func rule(name string) pattern { return rules().patterns[name] }

// What a keyword announces. Any other number is the index of a shape.
const (
	beginsToken = -1
	isInName    = -2
)

type keyword struct {
	text      string
	announces int
}

// keywordIndex finds all keywords in one pass over a line, by their first three characters.
type keywordIndex struct {
	begun [1 << 15 / 8]byte // a bit for each value of trigram
	by    map[uint16][]keyword
}

// trigram adds a character to the hash of the two before it. Five bits of each are kept, which drops its case.
func trigram(hash uint16, c byte) uint16 { return (hash<<5 | uint16(c&31)) & (1<<15 - 1) }

func (index *keywordIndex) add(keywords string, announces int) {
	if index.by == nil {
		index.by = map[uint16][]keyword{}
	}
	for text := range strings.SplitSeq(keywords, "|") {
		hash := trigram(trigram(trigram(0, text[0]), text[1]), text[2])
		index.begun[hash/8] |= 1 << (hash % 8)
		index.by[hash] = append(index.by[hash], keyword{text, announces})
	}
}

// each calls found for every keyword in the line, from left to right.
func (index *keywordIndex) each(line string, found func(at int, word keyword)) {
	var hash uint16
	for end := range len(line) {
		hash = trigram(hash, line[end])
		if index.begun[hash/8]&(1<<(hash%8)) == 0 || end < 2 {
			continue
		}
		rest := line[end-2:]
		for _, word := range index.by[hash] {
			if len(rest) >= len(word.text) && strings.EqualFold(rest[:len(word.text)], word.text) {
				found(end-2, word)
			}
		}
	}
}
