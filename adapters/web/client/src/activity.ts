/** What Claude is doing. "waiting" is for a permission, or for an answer if the tool is AskUserQuestion. */
export type Activity = {
  state: "unknown" | "idle" | "working" | "waiting";
  /** The tool's name, such as Bash. Its input is never told. */
  tool?: string;
};
