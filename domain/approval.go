package domain

import "encoding/json"

// Approval is one of Claude Code's permission dialogs, while it is open.
type Approval struct {
	ID    string          `json:"id"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
	// PromptID is set for a question in a prompt's own turn, which that prompt's sender may answer too.
	PromptID string `json:"promptId,omitzero"`
	// Questions is set for [QuestionTool], if they can be read.
	Questions Questions `json:"-"`
	// Subagent is set if a subagent asks, and not the main agent.
	Subagent bool `json:"subagent,omitzero"`
	// Remember has rules under which the host would not ask again.
	Remember []PermissionRule `json:"remember,omitempty"`
	// Diff is what the tool would change, if it writes over a file that is there. It is made of Writes.
	Diff   string     `json:"diff,omitzero"`
	Writes *FileWrite `json:"-"`
}

// FileWrite is the whole new content of a file.
type FileWrite struct{ Path, Content string }

// PermissionRule lets a tool run unasked, as in Claude Code's settings.
type PermissionRule struct {
	ToolName    string `json:"toolName"`
	RuleContent string `json:"ruleContent,omitzero"`
}

// Verdict answers an [Approval].
type Verdict struct {
	// Behavior is "allow" or "deny".
	Behavior string `json:"behavior"`
	// Message goes to the model with a deny.
	Message string `json:"message"`
	// Answers maps each question of an AskUserQuestion to its answer.
	Answers map[string]string `json:"answers"`
	// Remember, with an allow, adds the request's rules until the session ends.
	Remember bool `json:"remember"`
}

// Decision is what Claude Code is told of a dialog. The zero value denies the tool.
type Decision struct {
	Allow bool
	// Message goes to the model with a denial.
	Message string
	// Interrupt, with a denial, ends the turn too.
	Interrupt bool
	// Answers are those in Input.
	Answers []Answer
	// Input, if set, replaces the tool's input.
	Input any
	// Remember has the rules to allow until the session ends.
	Remember []PermissionRule
}
