// Words what a page logs or throws.

const STACK_LINES = 4;
const CAUSE_STACK_LINES = 2;
const DEEPEST = 3;
const MOST_FIELDS = 20;
/** In an HTTP library's objects, these hold headers and bodies. */
const PRIVATE_FIELD = /^(_?(body|data)|headers|config|options|request|(response|body)(Text|JSON))$/i;

/** Fills in the console's %s and its kind, which React's warnings use. */
export function formatLog([first, ...rest]: unknown[]): string {
  const start =
    typeof first !== "string"
      ? show(first)
      : first.replace(/%[sdifoOc]/g, (mark) => {
          if (rest.length === 0) return mark;
          const value = rest.shift();
          return mark === "%c" ? "" : show(value);
        });
  return [start, ...rest.map((value) => show(value))].join(" ");
}

export function show(value: unknown, depth = 0): string {
  if (typeof value === "string") return depth > 0 ? JSON.stringify(value) : value;
  if (typeof value === "function") return "…";
  if (typeof value !== "object" || value === null) return String(value);
  if (depth > DEEPEST) return "…";
  // A frame has classes of its own.
  if (value instanceof Error || /Error|Exception/.test({}.toString.call(value)))
    return showError(value as Error, depth);
  if (Array.isArray(value)) return `[${listed(value, (item) => show(item, depth + 1))}]`;
  // A class's instance, such as a socket or an element, leads to much else.
  if (depth > 0 && value.constructor && value.constructor.name !== "Object") return "…";
  const showField = ([name, field]: [string, unknown]) =>
    `${name}: ${PRIVATE_FIELD.test(name) && field ? "…" : show(field, depth + 1)}`;
  return `{${listed(Object.entries(value), showField)}}`;
}

function showError(error: Error, depth: number): string {
  const frames = (error.stack ?? "")
    .split("\n")
    .filter((line) => /:\d+:\d+\)?$/.test(line) && !line.includes("/overlay.js"));
  const causes = error.name === "AggregateError" ? (error as AggregateError).errors.slice(0, DEEPEST) : [];
  if (error.cause !== undefined) causes.push(error.cause);
  return [
    `${error.name}: ${error.message}`,
    ...frames.slice(0, depth > 0 ? CAUSE_STACK_LINES : STACK_LINES),
    ...causes.map((cause) => `Caused by: ${show(cause, depth + 1)}`),
  ].join("\n");
}

function listed<Item>(items: Item[], showItem: (item: Item) => string): string {
  return items.slice(0, MOST_FIELDS).map(showItem).join(", ") + (items.length > MOST_FIELDS ? ", …" : "");
}
