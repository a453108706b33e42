// The part of Claude Code's API for mods that the relay uses. That API is young, so this is kept small.

export type Host = {
  clock: { after(ms: number, run: () => void): unknown; sleep(ms: number): Promise<void> };
  env: { get(name: string): Promise<string | undefined> };
  mcp: {
    call(
      server: string,
      tool: string,
      args: object,
      options: { asApp: true },
    ): Promise<{ isError?: boolean; content: { text: string }[] }>;
  };
  process: { run(argv: string[], options: { timeoutMs: number }): Promise<{ stdout: string }> };
  prompt: { submit(prompt: { text: string; wait: boolean }): Promise<{ drop?: string }> };
  session: { info(): Promise<{ promptId?: string }> };
  settings: { read(which: { source: "policy" }): Promise<Record<string, unknown>> };
  turn: { abort(turn: { turnId: string }): Promise<void> };
};

type Origin = { kind: string; name?: string };

type Events = {
  "session.start": { isInteractive: boolean };
  "session.state": { status: "busy" | "waiting" | "idle" };
  "session.stop": object;
  "turn.start": { turnId: string; agentId?: string };
  "turn.complete": { turnId: string; agentId?: string };
  "prompt.submit": { text: string; origin: Origin };
  "command.run": { origin: Origin };
};

export type On = <Name extends keyof Events>(
  name: Name,
  hook: ($: Host, event: Events[Name], next: (event: Events[Name]) => Promise<unknown>) => unknown,
) => void;
