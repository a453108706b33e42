import { maskedText, pageStatus, serverErrors, type ServerError } from "../capture/errors";
import type { Problem } from "../loader/problems";
import type { Overlay } from "../shared";

/** Returns the result of the page tool `errors`. The user does not see it first, so it has no reply to a request. */
export async function listErrors({ problems, secrets }: Overlay) {
  const listOf = (kind: Problem["kind"]) =>
    problems.list
      .filter((problem) => problem.kind === kind)
      .map((problem) => ({
        text: maskedText(problem),
        count: problem.count,
        secondsAgo: Math.round((Date.now() - problem.lastAt) / 1000),
      }));
  const standing = await serverErrors([], secrets);
  const standingOf = (kind: ServerError["kind"]) =>
    standing.filter((error) => error.kind === kind).map(({ where, text }) => ({ at: where, text }));
  return {
    pageStatus: pageStatus(window),
    errorPages: standingOf("page"),
    compileErrors: standingOf("compile"),
    serverExceptions: standingOf("exception"),
    errors: listOf("error"),
    failedRequests: listOf("request"),
    loadedSecondsAgo: Math.round(performance.now() / 1000),
  };
}
