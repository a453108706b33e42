package intent

import (
	"fmt"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

// This file has the events of the overlay's later revisions: edits of a transcript, and selections within the sentence.

// quote is a selection that stands at its place in the sentence.
type quote struct {
	isCode                    bool
	marker, text, source, url string
}

func (q *quote) size() int { return len(q.marker) + len(q.text) + len(q.source) + len(q.url) }

// onSegmentReplace puts the user's words in the place of a segment's transcript, or of its recording if it has none.
func (t *turn) onSegmentReplace(e *event) error {
	spoken, err := t.utterance(e.Segment)
	if err != nil {
		return err
	}
	spoken.edited = true
	t.remove(t.findLast(func(each item) bool { return each.speech == spoken && each.file != nil }))
	i := t.findLast(func(each item) bool { return each.speech == spoken })
	if i < 0 {
		return t.addLine(spoken, e.Text)
	}
	t.release(len(t.sentence[i].text))
	t.sentence[i].text = e.Text
	return t.keep(len(e.Text))
}

func (t *turn) onSelection(e *event) error {
	q := &quote{isCode: e.Type == "code-selection", marker: e.Marker, text: e.Text, source: e.SourceLoc, url: mask.Addresses().Line(e.URL)}
	if i := t.findQuote(q.isCode, q.marker); i >= 0 && !q.isCode && q.marker != "" {
		t.release(t.sentence[i].quote.size())
		t.sentence[i].quote = q
	} else {
		t.sentence = append(t.sentence, item{quote: q})
	}
	return t.keep(q.size())
}

func (t *turn) onSelectionDrop(e *event) error {
	t.remove(t.findQuote(e.Type == "code-selection-drop", e.Marker))
	return nil
}

// findQuote returns the index of the latest selection of a kind, or -1. For a page's, no marker means any.
func (t *turn) findQuote(isCode bool, marker string) int {
	return t.findLast(func(each item) bool {
		return each.quote != nil && each.quote.isCode == isCode && (each.quote.marker == marker || marker == "" && !isCode)
	})
}

// describeQuote leaves the text as it is, since the model may search for it.
func (t *turn) describeQuote(q *quote) string {
	if strings.TrimSpace(q.text+q.source) == "" {
		return ""
	}
	what := "Selected text"
	if q.isCode {
		what = "Selected code"
	}
	what = t.located(what, q.source)
	if q.url != "" {
		what += " on " + q.url
	}
	return fmt.Sprintf(`[%s: "%s"]`, what, q.text)
}
