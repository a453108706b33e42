package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// Answer is a schema for an answer. Its root may have any type. Unlike a tool's, it is always checked in full.
type Answer struct{ validator *validator }

// CompileAnswer checks a schema. Its error is worded to follow "the schema".
func CompileAnswer(declared []byte) (_ *Answer, err error) {
	defer recoverAsError(&err)
	var root any
	if err := json.Unmarshal(declared, &root); err != nil {
		return nil, fmt.Errorf("is not usable: %w", rawjson.Explain(err))
	}
	t, err := parse(root)
	if err != nil {
		return nil, err
	}
	patterns := translatePatterns(t, len(declared))
	if loose := looseNodes(t, patterns); loose[t.root()] {
		n := t.nodes[slices.IndexFunc(t.nodes, func(n *node) bool { return uncheckedKeyword(n, patterns) != "" })]
		return nil, fmt.Errorf("has a %q at %.200s that cannot be checked here; leave it out, or say it in a description", uncheckedKeyword(n, patterns), n.location())
	}
	v := newValidator(t, len(declared))
	if v == nil {
		return nil, errors.New("cannot be checked here")
	}
	return &Answer{v}, nil
}

// Fit returns the bare JSON of a text, which may stand in a code fence, or says where it does not fit.
func (a *Answer) Fit(text string) (bare string, err error) {
	defer recoverAsError(&err)
	bare = strings.TrimSpace(text)
	if fence := bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]; len(fence) >= 3 {
		_, inner, _ := strings.Cut(bare, "\n")
		bare = strings.TrimSpace(strings.TrimSuffix(inner, fence))
	}
	var value any
	if err := json.Unmarshal([]byte(bare), &value); err != nil {
		return "", fmt.Errorf("it is not JSON alone: %w", rawjson.Explain(err))
	}
	return bare, a.validator.check(value)
}
