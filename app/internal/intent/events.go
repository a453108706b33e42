package intent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// event has the fields of all the events that matter here.
type event struct {
	Type    string `json:"type"`
	Reason  string `json:"reason"`
	Mode    string `json:"mode"`
	Segment int    `json:"segment"`
	Text    string `json:"text"`
	// SourceLoc and URL say where a selection is.
	SourceLoc string `json:"sourceLoc"`
	URL       string `json:"url"`
	// IsCorrection marks a transcript of speech that dictated a correction.
	IsCorrection bool `json:"correction"`
	shot
	correction

	// raw is the event as it came, and size that without its picture.
	raw  jsontext.Value
	size int
}

// handlers has the events that matter, by type.
var handlers = map[string]func(*turn, *event) error{
	"thread-open":      (*turn).onOpen,
	"thread-close":     (*turn).onClose,
	"mode":             (*turn).onMode,
	"talk-start":       (*turn).onTalkStart,
	"talk-end":         (*turn).onTalkEnd,
	"transcript-final": (*turn).onTranscript,
	"shot":             (*turn).onShot,
	"shot-drop":        (*turn).onShotDrop,
	"correction":       (*turn).onCorrection,
	"correction-undo":  (*turn).onUndo,

	"segment-replace":     (*turn).onSegmentReplace,
	"app-selection":       (*turn).onSelection,
	"code-selection":      (*turn).onSelection,
	"app-selection-drop":  (*turn).onSelectionDrop,
	"code-selection-drop": (*turn).onSelectionDrop,
}

func (t *turn) receiveEvents(payload io.Reader) error {
	batch := struct {
		Events eventList `json:"events"`
	}{eventList{turn: t}}
	err := t.decode(payload, &batch)
	return cmp.Or(batch.Events.refusal, err)
}

func (t *turn) apply(raw jsontext.Value) error {
	var head struct {
		Type  string     `json:"type"`
		Thumb jsonLength `json:"thumb"`
	}
	if err := domain.DecodeJSON(raw, &head); err != nil {
		return fmt.Errorf("bad event: %w", err)
	}
	handle := handlers[head.Type]
	if handle == nil {
		return nil
	}
	e := event{raw: raw, size: len(raw) - int(head.Thumb)}
	if e.size > maxTurnBytes {
		return fmt.Errorf("%w: an event may be %s, besides its picture", domain.ErrLimit, units.Bytes(maxTurnBytes))
	}
	if err := domain.DecodeJSON(raw, &e); err != nil {
		return fmt.Errorf("bad %s event: %w", head.Type, err)
	}
	return handle(t, &e)
}

// onOpen forgets what came before. It keeps speech that has not ended, whose first samples may overtake this event.
func (t *turn) onOpen(*event) error {
	for _, each := range t.sentence {
		each.withdraw()
	}
	for segment, each := range t.utterances {
		if each.ended || each.answered || each.edited {
			delete(t.utterances, segment)
		}
	}
	t.sentence, t.corrections, t.cancelled = nil, nil, false
	return nil
}

func (t *turn) onClose(e *event) error {
	t.cancelled = e.Reason == "cancel"
	return nil
}

func (t *turn) onMode(e *event) error {
	t.correcting = e.Mode == "correct"
	return nil
}

// onTranscript takes text that the page has: mock speech, or a contribution from the session bus.
func (t *turn) onTranscript(e *event) error {
	spoken, err := t.utterance(e.Segment)
	if err != nil {
		return err
	}
	spoken.answered = true
	if e.IsCorrection || !spoken.isWanted() {
		return nil
	}
	return t.addLine(spoken, e.Text)
}

func (t *turn) onShot(e *event) error {
	t.sentence = append(t.sentence, item{shot: new(e.shot)})
	const objectBytes = 64 // what a component or a cell takes, however short its JSON
	return t.keep(e.size + bytes.Count(e.raw, []byte("{"))*objectBytes)
}

func (t *turn) onShotDrop(e *event) error {
	t.remove(t.findShot(e.Marker))
	return nil
}

func (t *turn) onCorrection(e *event) error {
	// The overlay waits for a model to write a patch. An echo without one makes it substitute the words at once.
	if e.Patch == "" && t.settings.Corrector != "mock" {
		t.pushEvents(e.raw)
	}
	t.corrections = append(t.corrections, e.correction)
	return t.keep(e.size + strings.Count(e.Patch, "\n")*itemBytes)
}

func (t *turn) onUndo(*event) error {
	t.corrections = t.corrections[:max(0, len(t.corrections)-1)]
	return nil
}

func (t *turn) addLine(spoken *utterance, text string) error {
	t.sentence = append(t.sentence, item{text: text, speech: spoken})
	return t.keep(len(text))
}

// findShot returns the index of the latest shot with a marker, or -1. A page that reloads uses its markers again.
func (t *turn) findShot(marker string) int {
	return t.findLast(func(each item) bool { return each.shot != nil && each.shot.Marker == marker })
}

func (t *turn) findLast(matches func(item) bool) int {
	for i, each := range slices.Backward(t.sentence) {
		if matches(each) {
			return i
		}
	}
	return -1
}

// remove takes the item at an index out of the sentence, and does nothing for -1.
func (t *turn) remove(i int) {
	if i >= 0 {
		t.sentence[i].withdraw()
		t.sentence = slices.Delete(t.sentence, i, i+1)
	}
}

// receivePicture drops a picture whose shot has been dropped already.
func (t *turn) receivePicture(marker, mediaType string, payload io.Reader) (err error) {
	if i := t.findShot(marker); i >= 0 {
		t.sentence[i].withdraw()
		t.sentence[i].file, err = t.attach(mediaType, payload)
	}
	return err
}

// item is one part of the sentence: a shot, a selection, a recording that was not transcribed, or else a line of text.
type item struct {
	text  string
	shot  *shot
	quote *quote
	// speech is the segment that a line or a recording belongs to.
	speech *utterance
	// file is the recording, or the shot's picture if one came.
	file *prompts.Attachment
}

func (i item) isLine() bool { return i.shot == nil && i.quote == nil && i.file == nil }

func (i item) withdraw() {
	if i.file != nil {
		i.file.Withdraw()
	}
}

// eventList applies each event as it is decoded, so that a long list takes no memory.
type eventList struct {
	turn *turn
	// refusal is kept here because the decoder would reword it.
	refusal error
}

func (l *eventList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '[' {
		l.refusal = errors.New(`bad payload: "events" must be a list`)
	}
	for l.refusal == nil && decoder.PeekKind() != ']' {
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		l.refusal = l.turn.apply(raw)
	}
	if l.refusal != nil {
		return l.refusal
	}
	_, err := decoder.ReadToken()
	return err
}

// jsonLength decodes any value as its length, and keeps none of it.
type jsonLength int

func (l *jsonLength) UnmarshalJSON(raw []byte) error {
	*l = jsonLength(len(raw))
	return nil
}
