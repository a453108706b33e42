// A dialog of Claude Code's that a page can answer, and the verdict on it.

/** One of Claude Code's permission rules. With no content it covers every use of the tool. */
export type Rule = { toolName: string; ruleContent?: string };

export type Request = {
  /** Its id under /approvals. A question that is known only from its prompt has none, and cannot be denied. */
  id?: string;
  /** It is set for a question in a prompt's own turn. */
  promptId?: string;
  tool: string;
  input: Record<string, unknown>;
  subagent?: true;
  remember?: Rule[];
  /** What a Write would change in a file that is there. */
  diff?: string;
};

export type Verdict =
  { behavior: "allow"; answers?: Record<string, string>; remember?: true } | { behavior: "deny"; message?: string };

export const QUESTION_TOOL = "AskUserQuestion";
