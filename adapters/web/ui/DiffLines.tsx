import { Visible } from "./Visible";

export type DiffLine = {
  /** A "remark" is about the line before it, and a "gap" lies between two hunks. */
  kind: "added" | "removed" | "same" | "remark" | "gap";
  text: string;
  /** Its place in the file: before the change for a removed line, and otherwise after it. */
  number?: number;
};

const SIGNS = { added: "+", removed: "-", same: " ", remark: "\\", gap: "" };

/** Lines wrap, so that a narrow panel hides none of a change. */
export function DiffLines({ lines }: { lines: DiffLine[] }) {
  return (
    <div class="diff">
      {lines.map(({ kind, text, number }) => (
        <div class={kind} data-number={number}>
          <span class="sign">{SIGNS[kind]}</span>
          <span>
            <Visible text={text} />
          </span>
        </div>
      ))}
    </div>
  );
}
