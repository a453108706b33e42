// The page's problems and its server's errors, masked and cut short for the model.

import { faultSources, type Fault } from "../faults";
import type { Problem } from "../loader/problems";
import { FIRST_ERROR_STATUS } from "../loader/requests";
import type { Secrets } from "../loader/secrets";
import { clip, standingLoad, type Overlay } from "../shared";
import { textOfPage, textOfReply } from "./errorpage";
import { maskSecrets } from "./mask";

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

export const maskedText = (problem: Problem) => clip(maskSecrets(problem.text), LONGEST_PROBLEM);

/** Returns the status with which this page was loaded, if the browser tells it. */
const pageStatus = () => standingLoad()?.responseStatus || undefined;

/** Returns the errors that stand now, and the replies to these problems. */
export async function serverErrors(problems: Problem[], secrets: Secrets): Promise<ServerError[]> {
  const status = pageStatus() ?? 0;
  const errors: ServerError[] = [];
  if (status >= FIRST_ERROR_STATUS)
    errors.push({ kind: "page", where: `status ${status}`, text: textOfPage(document) });
  for (const { text, reply } of problems.filter(({ reply }) => reply?.text.trim()).slice(-MOST_OF_EACH_SOURCE)) {
    errors.push({ kind: "reply", where: text.replace(location.origin, ""), text: textOfReply(reply!) });
  }
  for (const { kind, site = "", text } of await standingFaults()) errors.push({ kind, where: site, text });
  return errors.map((error) => fit(error, secrets));
}

async function standingFaults(): Promise<Fault[]> {
  const late = new Promise<Fault[]>((resolve) => setTimeout(resolve, SOURCE_TIMEOUT_MS, []));
  const answers = await Promise.allSettled(faultSources().map(async (source) => Promise.race([source(), late])));
  const faults = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  return [...new Map(faults.map((fault) => [`${fault.site} ${fault.text}`, fault])).values()].slice(
    -MOST_OF_EACH_SOURCE,
  );
}

function fit(error: ServerError, secrets: Secrets): ServerError {
  const mask = (text: string) => maskSecrets(secrets.passwordMasker()(text.slice(0, LONGEST_MASKED)));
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

/** Returns the result of the page tool `errors`. The user does not see it first, so it has no response's text. */
export async function listErrors({ problems, secrets }: Overlay) {
  const listOf = (kind: Problem["kind"]) =>
    problems.list
      .filter((problem) => problem.kind === kind)
      .map((problem) => ({
        text: maskedText(problem),
        count: problem.count,
        secondsAgo: Math.round((Date.now() - problem.lastAt) / 1000),
      }));
  const compileErrors = (await serverErrors([], secrets)).filter(({ kind }) => kind === "compile");
  return {
    pageStatus: pageStatus(),
    compileErrors: compileErrors.map(({ where, text }) => ({ at: where, text })),
    errors: listOf("error"),
    failedRequests: listOf("request"),
    loadedSecondsAgo: Math.round(performance.now() / 1000),
  };
}
