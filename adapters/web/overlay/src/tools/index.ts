// Runs the model's page tools. Only `reload` changes the page. Each result names the page, as several may be open.

import { Content, encodeResult, messageOf } from "../../../client/src/internal";
import { GAPS_HEADING } from "../capture/gaps";
import { tabOf } from "../capture/page";
import { screenshot } from "../capture/screenshot";
import { PAGE_DATA, type ToolName } from "../loader/tools";
import type { Panel } from "../panel/index";
import type { Overlay } from "../shared";
import { inspect } from "./element";
import { listErrors } from "./errors";
import { reload } from "./reload";

export { answerReload } from "./reload";

export async function runTool(name: ToolName, args: any, overlay: Overlay, panel: Promise<Panel> | undefined) {
  const { url } = tabOf(overlay);
  try {
    if (name === "reload") return await reload(overlay, await panel);
    if (name === "screenshot") return await picture(url, overlay);
    return {
      url,
      ...(await (name === "errors" ? listErrors(overlay) : inspect(args.selector, args.styles, overlay.secrets))),
    };
  } catch (error) {
    throw Object.assign(new Error(messageOf(error)), { url });
  }
}

async function picture(url: string, overlay: Overlay): Promise<Content> {
  const { png, gaps } = await screenshot(overlay);
  const { content } = (await encodeResult(png)) as { content: unknown[] };
  const lines = [`url: ${url}`, ...(gaps.length > 0 ? [`${GAPS_HEADING}:`, ...gaps] : []), PAGE_DATA];
  return new Content([...content, { type: "text", text: lines.join("\n") }]);
}
