type StackFrame = { url: string; line: number; column: number };

/**
 * Returns the frames of an error's stack that lie in scripts with an http URL, innermost first. Lines and columns count
 * from 1.
 */
export function stackFrames(error: Pick<Error, "stack">): StackFrame[] {
  const frames = (error.stack ?? "").matchAll(/(https?:\/\/\S+):(\d+):(\d+)\)?$/gm);
  return [...frames].map(([, url, line, column]) => ({ url, line: Number(line), column: Number(column) }));
}
