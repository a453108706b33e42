package hooktool

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

// ruleAddition is a suggestion of the host's to allow some rules. Its suggestions to change
// the permission mode are ignored, since those would allow far more than the dialog asks about.
type ruleAddition struct {
	Type        string                  `json:"type"`
	Rules       []domain.PermissionRule `json:"rules"`
	Behavior    string                  `json:"behavior"`
	Destination string                  `json:"destination"`
}

// approval returns the tool of an event as a permission dialog would show it.
func (p project) approval(event turns.Event, in Input) domain.Approval {
	approval := domain.Approval{Tool: event.Tool, Input: []byte(in.Field("tool_input")), Subagent: event.Agent != ""}
	if event.Kind != turns.Asked {
		return approval
	}
	approval.Questions = questionsOf(event, in)
	if event.Tool == "Write" {
		approval.Writes = &domain.FileWrite{Path: editedFile(event.Tool, in), Content: in.Field("tool_input.content")}
	}
	if p.isOwnFile(editedFile(event.Tool, in)) {
		approval.Remember = []domain.PermissionRule{{ToolName: "Edit", RuleContent: FolderPattern(p.dir)}}
		return approval
	}
	var offered []ruleAddition
	_ = domain.DecodeJSON([]byte(in.Field("permission_suggestions")), &offered) // with none, nothing is offered
	for _, offer := range offered {
		if offer.Type == "addRules" && cmp.Or(offer.Behavior, "allow") == "allow" {
			approval.Remember = append(approval.Remember, offer.Rules...)
		}
	}
	return approval
}

// questionsOf returns what the event's tool asks, if it is the tool for that.
func questionsOf(event turns.Event, in Input) domain.Questions {
	if event.Tool != domain.QuestionTool {
		return ""
	}
	questions := jsontext.Value(in.Field("tool_input.questions"))
	if questions.Compact() != nil || len(domain.Questions(questions).List()) == 0 {
		return ""
	}
	return domain.Questions(questions)
}

// isOwnFile reports whether a rule for the project's files would spare the dialog for this one. The host always asks about .git and .claude.
func (p project) isOwnFile(path string) bool {
	inner, inside := realpath.Within(realpath.Resolve(p.dir), realpath.Resolve(path))
	return inside && filepath.IsAbs(path) && !slices.ContainsFunc(strings.Split(inner, "/"), func(name string) bool { return name == ".git" || name == ".claude" })
}

// FolderPattern names all files of a folder in a permission rule. There an absolute path begins with two slashes, and C: is /c.
func FolderPattern(folder string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	if drive := filepath.VolumeName(folder); len(drive) == 2 {
		folder = "/" + strings.ToLower(drive[:1]) + folder[2:]
	}
	return "/" + strings.NewReplacer("[", `\[`, "]", `\]`, "*", `\*`).Replace(filepath.ToSlash(folder)) + "/**"
}

// decisionOutput returns the answer to a dialog as the host reads it.
func decisionOutput(d domain.Decision) map[string]any {
	decision := struct {
		Behavior           string         `json:"behavior"`
		Message            string         `json:"message,omitzero"`
		Interrupt          bool           `json:"interrupt,omitzero"`
		UpdatedInput       any            `json:"updatedInput,omitzero"`
		UpdatedPermissions []ruleAddition `json:"updatedPermissions,omitempty"`
	}{Behavior: "deny", Message: d.Message, Interrupt: d.Interrupt, UpdatedInput: d.Input}
	if d.Allow {
		decision.Behavior = "allow"
	}
	if d.Interrupt {
		decision.Message = stopReason
	}
	if len(d.Remember) > 0 { // any other destination would write the user's settings
		decision.UpdatedPermissions = []ruleAddition{{"addRules", d.Remember, "allow", "session"}}
	}
	return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "PermissionRequest", "decision": decision}}
}
