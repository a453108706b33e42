package intent

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxListed is how many components of a shot, or cells of a component, are named.
	maxListed = 12
	// maxSelectionBytes is the most that a meta value may have.
	maxSelectionBytes = 16 << 10
)

// The overlay shows "sent" for any fin that is not refused.
var (
	errCancelled = errors.New("the turn was cancelled, so nothing was sent")
	errEmpty     = errors.New("the turn has no words and no picture, so nothing was sent")
)

// shot is a screenshot's event. Its thumb and its path are never used.
type shot struct {
	Marker     string      `json:"marker"`
	Viewport   bool        `json:"viewport"`
	Components []component `json:"components"`
}

type component struct {
	Name   string `json:"component"`
	Source string `json:"source"`
	Cells  []cell `json:"cells"`
}

type cell struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

type selection struct {
	Text   string `json:"text"`
	Source string `json:"sourceLoc"`
}

func (t *turn) receiveContext(payload io.Reader) error {
	var context struct {
		Selection selection `json:"selection"`
	}
	if err := t.decode(payload, &context); err != nil {
		return err
	}
	t.selection = selection{units.Head(context.Selection.Text, maxSelectionBytes), units.Head(t.relative(context.Selection.Source), maxSelectionBytes)}
	return t.keep(len(t.selection.Text) + len(t.selection.Source))
}

func (t *turn) send() error {
	if t.cancelled {
		return errCancelled
	}
	lost, err := t.endSpeech()
	if err != nil {
		return err
	}
	if lost {
		t.pushError("Your last words are not in the prompt: the turn was sent before their recording. Wait for the transcript before you press Enter.")
	}
	parts, err := t.compose()
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return errEmpty
	}
	if t.settings.CorrectionPolicy == "note" {
		for _, each := range t.corrections {
			parts = append(parts, each.remark())
		}
	}
	if lost {
		parts = append(parts, "[The user said more, but its recording was lost.]")
	}
	meta := map[string]string{"selection": t.selection.Text, "selection_source": t.selection.Source}
	maps.DeleteFunc(meta, func(_, value string) bool { return value == "" })
	return t.thread.SendPrompt(strings.Join(parts, " "), meta)
}

// compose returns the sentence's parts, corrected, with each file at its place.
func (t *turn) compose() (parts []string, err error) {
	lines := t.correctedLines()
	for _, each := range t.sentence {
		switch {
		case each.shot != nil:
			description, err := t.describeShot(each)
			if err != nil {
				return nil, err
			}
			parts = append(parts, description)
		case each.quote != nil:
			parts = append(parts, t.describeQuote(each.quote))
		case each.file != nil:
			parts = append(parts, fmt.Sprintf("[Recording, not transcribed: %s]", t.relative(each.file.Path)))
		case len(lines) > 0:
			parts, lines = append(parts, strings.TrimSpace(lines[0])), lines[1:]
		}
	}
	for _, added := range lines {
		parts = append(parts, strings.TrimSpace(added))
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" }), nil
}

func (t *turn) correctedLines() (lines []string) {
	for _, each := range t.sentence {
		if each.isLine() {
			lines = append(lines, each.text)
		}
	}
	if t.settings.CorrectionPolicy != "note" {
		for _, each := range t.corrections {
			lines = each.apply(lines)
		}
	}
	return lines
}

func (t *turn) describeShot(picture item) (string, error) {
	what, where := "Screenshot", "the picture is missing"
	if picture.shot.Viewport {
		what = "Screenshot of the whole viewport"
	}
	if picture.file != nil {
		if err := picture.file.Finish(); err != nil {
			return "", err
		}
		where = t.relative(picture.file.Path)
	}
	if len(picture.shot.Components) > 0 {
		where += "; it shows " + list(picture.shot.Components, t.describeComponent)
	}
	return fmt.Sprintf("[%s: %s]", what, where), nil
}

func (t *turn) describeComponent(c component) string {
	if len(c.Cells) == 0 {
		return t.located(c.Name, c.Source)
	}
	cells := list(c.Cells, func(each cell) string { return t.located(each.Name, each.Source) })
	return fmt.Sprintf("%s (cells: %s)", t.located(c.Name, c.Source), cells)
}

func (t *turn) located(name, source string) string {
	if source == "" || source == "unknown" {
		return name
	}
	return name + " at " + t.relative(source)
}

// relative shortens a path inside the project's folder, and leaves any other as it is.
func (t *turn) relative(path string) string {
	if inside, err := filepath.Rel(t.dir, path); err == nil && !strings.HasPrefix(inside, "..") {
		return inside
	}
	return path
}

func list[Thing any](things []Thing, describe func(Thing) string) string {
	var names []string
	for _, thing := range things[:min(len(things), maxListed)] {
		names = append(names, describe(thing))
	}
	if len(things) > maxListed {
		names = append(names, fmt.Sprintf("and %d more", len(things)-maxListed))
	}
	return strings.Join(names, ", ")
}
