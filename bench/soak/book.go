//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type outcome int

const (
	refused outcome = iota
	acknowledged
	pending
	unknown
)

// book holds what each sender was told.
type book struct {
	mu       sync.Mutex
	outcomes map[string]outcome
}

func (b *book) record(text string, err error) {
	told := refused
	switch refusal, _ := errors.AsType[*client.Refusal](err); {
	case err == nil:
		told = acknowledged
	case refusal != nil && refusal.Pending:
		told = pending
	case errors.Is(err, client.ErrOutcomeUnknown):
		told = unknown
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.outcomes == nil {
		b.outcomes = map[string]outcome{}
	}
	b.outcomes[text] = told
}

func (b *book) check(arrivals []domain.Prompt) {
	times, latest := map[string]int{}, map[int]int{}
	var disordered, damaged int
	for _, prompt := range arrivals {
		times[prompt.Content]++
		told, sent := b.outcomes[prompt.Content]
		var sender, sequence int
		_, _ = fmt.Sscan(prompt.Content, &sender, &sequence)
		if told != unknown && sequence <= latest[sender] {
			disordered++
		}
		latest[sender] = sequence
		if path := prompt.Meta["file_path"]; !sent || path != "" && string(must(os.ReadFile(path))) != fileFor(prompt.Content) {
			damaged++
		}
	}
	var count, untrue [unknown + 1]int
	for text, told := range b.outcomes {
		count[told]++
		if arrived := times[text]; arrived > 1 || told == refused && arrived > 0 || (told == acknowledged || told == pending) && arrived == 0 {
			untrue[told]++
		}
	}
	expect(count[acknowledged] > 0 && untrue[acknowledged]+untrue[pending] == 0, "%d prompts were acknowledged and %d pending; %d did not arrive exactly once", count[acknowledged], count[pending], untrue[acknowledged]+untrue[pending])
	expect(count[refused] > 0 && untrue[refused] == 0, "%d were refused or abandoned; %d of them arrived", count[refused], untrue[refused])
	expect(untrue[unknown] == 0, "%d senders left before the reply; %d of their prompts arrived twice", count[unknown], untrue[unknown])
	expect(disordered+damaged == 0, "%d arrived out of their sender's order, and %d damaged", disordered, damaged)
}
