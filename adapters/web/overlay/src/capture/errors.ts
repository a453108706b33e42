// The page's problems and its server's errors, masked and cut short for the model.

import { faultSources, type Fault } from "../faults";
import type { Problem } from "../loader/problems";
import { FIRST_ERROR_STATUS } from "../loader/requests";
import type { Secrets } from "../loader/secrets";
import { clip, standingLoad } from "../shared";
import { windows } from "../windows";
import { textOfPage, textOfReply } from "./errorpage";
import { maskSecrets } from "./mask";
import { maskAll } from "./page";

/** `where` is a status, a request or a `file:line`. */
export type ServerError = { kind: keyof typeof SERVER_ERRORS; where: string; text: string };

export const SERVER_ERRORS = {
  page: "Error page",
  reply: "Server error",
  compile: "Compile error",
  exception: "Server exception",
};

const LONGEST_PROBLEM = 1600;
/** With its heading, a server's error then stays within 2 KiB. */
const MOST_BYTES = 1990;
const LONGEST_WHERE = 200;
/** Masking comes before the final cut, which could leave half a secret. This bounds its work. */
const LONGEST_MASKED = 5000;
const MOST_OF_EACH_SOURCE = 3;
const SOURCE_TIMEOUT_MS = 2000;

export const maskedText = (problem: Pick<Problem, "text">) => clip(maskSecrets(problem.text), LONGEST_PROBLEM);

/** Returns the status with which a page was loaded, if the browser tells it. */
export const pageStatus = (view: Window) => standingLoad(view)?.responseStatus || undefined;

/** Returns the errors that stand now, and the replies to these problems. */
export async function serverErrors(problems: Problem[], secrets: Secrets): Promise<ServerError[]> {
  const errors: ServerError[] = [];
  for (const view of windows()) {
    const status = pageStatus(view) ?? 0;
    if (status < FIRST_ERROR_STATUS) continue;
    const frame = view === window ? "" : ` in the frame ${view.location.pathname}`;
    errors.push({ kind: "page", where: `status ${status}${frame}`, text: textOfPage(view.document) });
  }
  for (const { text, reply } of problems.filter(({ reply }) => reply?.text.trim()).slice(-MOST_OF_EACH_SOURCE)) {
    errors.push({ kind: "reply", where: text.replace(location.origin, ""), text: textOfReply(reply!) });
  }
  for (const { kind, site = "", text } of await standingFaults()) errors.push({ kind, where: site, text });
  return errors.map((error) => fit(error, secrets));
}

async function standingFaults(): Promise<Fault[]> {
  const late = new Promise<Fault[]>((resolve) => setTimeout(resolve, SOURCE_TIMEOUT_MS, []));
  const answers = await Promise.allSettled(
    windows()
      .flatMap(faultSources)
      .map(async (source) => Promise.race([source(), late])),
  );
  const faults = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  return [...new Map(faults.map((fault) => [`${fault.site} ${fault.text}`, fault])).values()].slice(
    -MOST_OF_EACH_SOURCE,
  );
}

function fit(error: ServerError, secrets: Secrets): ServerError {
  const mask = (text: string) => maskAll(text.slice(0, LONGEST_MASKED), secrets);
  const where = clip(mask(error.where), LONGEST_WHERE);
  // The prompt indents each line, which counts too.
  const whole = `${where}\n${mask(error.text.trim())}`.replaceAll("\n", "\n    ");
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(MOST_BYTES));
  return {
    ...error,
    where,
    text: clip(whole, read)
      .replaceAll("\n    ", "\n")
      .slice(where.length + 1),
  };
}
