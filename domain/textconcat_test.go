package domain_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestSurrogatesAcrossChunks(t *testing.T) {
	for want, chunks := range map[string][]string{
		"a🙂b":           {`a\ud83d`, `\ude42b`},
		"🙂":             {`\uD83D`, ``, `\uDE42`},
		"\ufffdx":       {`\ud83d`, `x`},
		"x\ufffd":       {`x\ud83d`, ``},
		"\ufffd🙂":       {`\ud83d`, `\ud83d`, `\ude42`},
		"\\ud83d\ufffd": {`\\ud83d`, `\ude42`},
		"\\🙂":           {`\\\ud83d`, `\ude42`},
	} {
		c := connect(domain.TextConcat(), "")
		for _, chunk := range chunks {
			wantAck(t, c.send("a", `{"text":"`+chunk+`"}`), "ok")
		}
		c.finish("a", "")
		check.Same(t, c.texts(), []string{want})
	}
}

func TestThreadWithNoTextSaysSo(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	for _, nothing := range []string{"", "null", "\ufeff null ", "{}", `{"txt":"typo"}`, `{"text":""}`} {
		wantAck(t, c.finish(nothing+"id", nothing), "ok closed unsent")
	}
}

func TestPageContextBecomesMeta(t *testing.T) {
	c := connect(domain.TextConcat(), `{"tab":{"url":"http://localhost/","title":7},"source":{"root":"/src"}}`)
	c.send("a", `{"text":"x","selection":{"text":"first","sourceLoc":"a.js:1"}}`)
	c.send("a", `{"selection":{"text":"last"}}`)
	c.finish("a", `{"selection":"wrong shape"}`)
	check.Same(t, c.sent[0].Meta, map[string]string{"page_url": "http://localhost/", "source_root": "/src", "selection": "last"})
}

func TestASelectionMayHaveOnlyALocation(t *testing.T) {
	c := connect(domain.TextConcat(), `{"selection":{"sourceLoc":"a.js:1"}}`)
	c.finish("a", `{"text":"x"}`)
	c.finish("b", `{"text":"x","selection":{"sourceLoc":"b.js:2"}}`)
	check.Same(t, c.sent[0].Meta, map[string]string{"selection_source": "a.js:1"})
	check.Same(t, c.sent[1].Meta, map[string]string{"selection_source": "b.js:2"})

	c = connect(domain.TextConcat(), `{"selection":{"text":"other"}}`)
	c.finish("a", `{"text":"x","selection":{"sourceLoc":"b.js:2"}}`)
	check.Same(t, c.sent[0].Meta, map[string]string{"selection_source": "b.js:2"})
}

func TestLimitPageContextIsCut(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	wantAck(t, c.finish("a", `{"text":"x","selection":{"text":"x`+strings.Repeat("é", 9000)+`"}}`), "ok closed")
	check.Same(t, c.sent[0].Meta["selection"], "x"+strings.Repeat("é", 8191))
}

// asJavaScript quotes UTF-16 units as JSON.stringify does, or with every unit escaped.
func asJavaScript(units []uint16, escapeAll bool) string {
	var quoted strings.Builder
	for _, unit := range units {
		if c := rune(unit); escapeAll || c < ' ' || utf16.IsSurrogate(c) {
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		} else {
			quoted.WriteString(strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(string(c)))
		}
	}
	return `{"text":"` + quoted.String() + `"}`
}

func TestPropertyTextCutAnywhereArrivesExactly(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"🙂", `\`, `\ud83d`, `"`, "\ufeff"}))
	rapid.Check(t, func(t *rapid.T) {
		c := connect(domain.TextConcat(), "")
		var texts, want []string
		var left [][]uint16
		for range rapid.IntRange(1, 4).Draw(t, "threads") {
			texts = append(texts, "."+strings.Join(rapid.SliceOf(piece).Draw(t, "text"), ""))
			left = append(left, utf16.Encode([]rune(texts[len(texts)-1])))
		}
		for len(want) < len(texts) {
			i := rapid.IntRange(0, len(texts)-1).Draw(t, "thread")
			for len(left[i]) == 0 {
				i = (i + 1) % len(texts)
			}
			n := rapid.IntRange(1, min(len(left[i]), 5)).Draw(t, "units")
			payload := asJavaScript(left[i][:n], rapid.Bool().Draw(t, "escaped"))
			left[i] = left[i][n:]
			if len(left[i]) > 0 {
				c.send(fmt.Sprint(i), payload)
			} else {
				c.finish(fmt.Sprint(i), payload)
				want = append(want, texts[i])
			}
		}
		check.Same(t, c.texts(), want)
	})
}
