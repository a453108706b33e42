// The copy of a table. Each run of rows that is out of sight becomes one empty row of the same height.

import { ownBox, type Plan } from "./plan";

/** Plans the rows, or the groups of rows, among an element's children. It reports whether it has any. */
export function spaceRows(children: Element[], { display }: CSSStyleDeclaration, plan: Plan): boolean {
  if (display === "table-row") pinCells(children, plan);
  const isRow = (child: Element) => /^table-row(-group)?$/.test(getComputedStyle(child).display);
  if (!children.some((child) => plan.shown.has(child) && isRow(child)) && !/^(inline-)?table$/.test(display))
    return false;
  const rows = children.filter(isRow);
  const listed = new Set(rows);
  for (const other of children.filter((child) => !listed.has(child) && !plan.shown.has(child))) {
    if (getComputedStyle(other).display === "none") plan.omit(other);
    else if (!other.matches("colgroup")) plan.hollow(other);
  }

  const kept = rows.map((row) => plan.shown.has(row));
  const spans = keepSpans(rows, kept);
  const startsRun = (index: number) => index === 0 || kept[index - 1] || spans.some(({ end }) => end === index);
  const isCopied = rows.map((_, index) => kept[index] || startsRun(index));
  rows.forEach((row, index) => {
    if (!isCopied[index]) return plan.omit(row);
    if (kept[index]) return plan.shown.has(row) || plan.hollow(row);
    const next = isCopied.indexOf(true, index + 1);
    plan.spacers.set(row, spacer(row, rows.at(next < 0 ? -1 : next - 1)!));
  });
  for (const { cell, start, end } of spans) {
    plan.attributes.set(cell, { rowspan: String(isCopied.slice(start, end).filter(Boolean).length) });
  }
  return true;
}

/**
 * A cell that spans into a kept row pushes that row's cells aside, so its own row is kept too. It returns such cells.
 */
function keepSpans(rows: Element[], kept: boolean[]) {
  const spans: { cell: Element; start: number; end: number }[] = [];
  if (!rows[0]?.parentElement?.querySelector(":scope > tr > [rowspan]")) return spans;
  for (let start = kept.lastIndexOf(true); start >= 0; start--) {
    for (const cell of rows[start].querySelectorAll<HTMLTableCellElement>(":scope > [rowspan]")) {
      const end = cell.rowSpan === 0 ? rows.length : start + cell.rowSpan;
      if (!kept.slice(start, end).includes(true)) continue;
      kept[start] = true;
      spans.push({ cell, start, end });
    }
  }
  return spans;
}

function spacer(first: Element, last: Element): HTMLElement {
  const [from, to] = [ownBox(first), ownBox(last)];
  const row = document.createElement("tr");
  row.style.height = `${to.y + to.height - from.y}px`;
  row.appendChild(document.createElement("td")).style.padding = "0";
  return row;
}

/** The rows that are left out may be those that made a column wide. */
function pinCells(cells: Element[], plan: Plan) {
  for (const cell of cells) {
    const width = `${ownBox(cell).width}px`;
    plan.restyle(cell, {
      boxSizing: "border-box",
      width,
      inlineSize: width,
      minInlineSize: width,
      height: "auto",
      blockSize: "auto",
    });
  }
}
