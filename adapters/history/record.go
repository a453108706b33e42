package history

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// timeLayout has a fixed width, so that times compare as text.
const timeLayout = "2006-01-02T15:04:05.000000Z"

// record is one line of a segment, in format 1. A line begins with its id and, if it
// opens an entry, its time, so that a scan can pass over it without decoding it.
type record struct {
	ID     string        `json:"id"`
	At     string        `json:"at,omitzero"`
	Prompt *storedPrompt `json:"prompt,omitzero"`

	// One of these says what happened.
	Status     domain.Status      `json:"status,omitzero"`
	Reply      *domain.Reply      `json:"reply,omitzero"`
	Unanswered string             `json:"unanswered,omitzero"`
	Withdrawn  bool               `json:"withdrawn,omitzero"`
	Work       *domain.WorkChange `json:"work,omitzero"`
}

// diffRecord is a line of its own, so that only a reader who wants the diff decodes it.
type diffRecord struct {
	ID   string `json:"id"`
	Diff string `json:"diff"`
	Path string `json:"path"`
	// Whole is as in [domain.WorkChange].
	Whole bool `json:"whole,omitzero"`
}

// isDiff takes a line and the id that readHead found in it.
func isDiff(line, id []byte) bool {
	return id != nil && bytes.HasPrefix(line[len(`{"id":"`)+len(id):], []byte(`","diff":`))
}

type storedPrompt struct {
	Instance     string              `json:"instance"`
	Sender       string              `json:"sender"`
	Origin       string              `json:"origin,omitzero"`
	PageTitle    string              `json:"pageTitle,omitzero"`
	PageURL      string              `json:"pageUrl,omitzero"`
	ExpectsReply bool                `json:"expectsReply,omitzero"`
	Hooks        bool                `json:"hooks,omitzero"`
	Files        []domain.StoredFile `json:"files,omitempty"`
	Made         []string            `json:"made,omitempty"`
	Schema       string              `json:"schema,omitzero"`
	Truncated    bool                `json:"truncated,omitzero"`
	Text         string              `json:"text"`
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // strings and booleans always encode
	return encoded
}

func appendRecord(batch []byte, event domain.PromptEvent) []byte {
	r := record{ID: event.PromptID, Work: event.Work}
	if p := event.Prompt; p != nil {
		r.At = p.At.UTC().Format(timeLayout)
		r.Prompt = &storedPrompt{p.Instance, p.Sender, p.Origin, p.PageTitle, p.PageURL, p.ExpectsReply, p.Hooks, p.Files, p.Made, p.Schema, p.Truncated, p.Text}
	}
	switch event.Kind {
	case domain.UpdateStatus:
		r.Status = event.Status
	case domain.UpdateReply:
		r.Reply = &domain.Reply{Text: event.Text, Final: event.Final}
	case domain.UpdateUnanswered:
		r.Unanswered, r.Withdrawn = event.Error, event.Withdrawn
	}
	if change := event.Work; change != nil && (change.Diff != "" || change.Whole) {
		batch = append(append(batch, encode(diffRecord{r.ID, change.Diff, change.File.Path, change.Whole})...), '\n')
	}
	lines := bytes.NewBuffer(batch)
	_ = json.MarshalWrite(lines, &r, jsontext.AllowInvalidUTF8(true)) // as in encode
	return append(lines.Bytes(), '\n')
}

// applyLine returns an entry as it is after a line. A torn line leaves it as it was.
func applyLine(entry domain.HistoryEntry, line []byte) domain.HistoryEntry {
	var r record
	if json.Unmarshal(line, &r) != nil {
		return entry
	}
	if p := r.Prompt; p != nil {
		at, _ := time.Parse(timeLayout, r.At) // an entry with no time sorts last
		entry = domain.HistoryEntry{
			ID: r.ID, At: at, Text: p.Text, Truncated: p.Truncated, Files: p.Files, Made: p.Made, Schema: p.Schema, ExpectsReply: p.ExpectsReply, Hooks: p.Hooks,
			Sender: p.Sender, Origin: p.Origin, PageTitle: p.PageTitle, PageURL: p.PageURL, Instance: p.Instance,
		}
	}
	var update domain.Update
	switch {
	case r.Status != "":
		update = domain.Update{Kind: domain.UpdateStatus, Status: r.Status}
	case r.Reply != nil:
		update = domain.Update{Kind: domain.UpdateReply, Text: r.Reply.Text, Final: r.Reply.Final}
	case r.Unanswered != "":
		update = domain.Update{Kind: domain.UpdateUnanswered, Error: r.Unanswered}
	}
	return entry.Apply(domain.PromptEvent{Update: update, Withdrawn: r.Withdrawn, Work: r.Work})
}

// readHead returns a line's id, and its time if it opens an entry.
func readHead(line []byte) (id, at []byte) {
	rest, found := bytes.CutPrefix(line, []byte(`{"id":"`))
	if !found {
		return nil, nil
	}
	id, rest, _ = bytes.Cut(rest, []byte(`"`))
	if rest, opens := bytes.CutPrefix(rest, []byte(`,"at":"`)); opens {
		at, _, _ = bytes.Cut(rest, []byte(`"`))
	}
	return id, at
}
