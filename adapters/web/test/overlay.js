// Works the overlay as a user does.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { site, visit } from "./browser.js";
import { startHost } from "./host.js";

export const panel = (page) => page.getByRole("region", { name: "Claude", exact: true });
export const composer = (page) => panel(page).getByRole("textbox", { name: "Prompt" });
export const launcher = (page) => page.getByRole("button", { name: "Ask Claude" });
export const picker = (page) => page.getByRole("application");
export const chips = (page) => page.getByRole("list", { name: "Sent with your message" });
export const pictureChip = (page) => chips(page).getByRole("button", { name: "Picture", exact: true });

/** Starts a session, unless one is given, and opens a page with the overlay's script tag. */
export async function overlaid(t, html, { attributes = "", host, ...options } = {}) {
  host ??= await startHost(t);
  const url = await site(
    t,
    `<!doctype html><html lang="en"><title>Shop</title><script src="${host.url}/overlay.js" ${attributes}></script>${html}`,
  );
  return {
    host,
    page: await visit(t, url, { viewport: { width: 1000, height: 600 }, reducedMotion: "reduce", ...options }),
  };
}

export async function startPicking(page) {
  await page.locator("aiui-overlay").waitFor({ state: "attached" });
  await page.keyboard.press("Alt+A");
  await picker(page).waitFor();
}

/** Opens the panel with nothing picked. */
export async function justType(page) {
  await startPicking(page);
  await page.getByRole("button", { name: "Just type" }).click();
}

export async function hover(page, locator) {
  const { x, y, width, height } = await locator.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
}

/** Picks elements with the mouse, holding Shift for all but the last. */
export async function pick(page, ...locators) {
  await locators[0].waitFor();
  await startPicking(page);
  for (const locator of locators) {
    await hover(page, locator);
    await page.keyboard[locator === locators.at(-1) ? "up" : "down"]("Shift");
    await page.mouse.down();
    await page.mouse.up();
  }
  await composer(page).waitFor();
}

/** Sends what is gathered, and returns the prompt that the host gets, with the fields of each pick. */
export async function send(page, host, words) {
  if (words) await composer(page).fill(words);
  await composer(page).press("Enter");
  const prompt = await host.prompt();
  const blocks = [...prompt.content.matchAll(/^Pick \d+: .*((?:\n {2}.*)*)/gm)];
  const picks = blocks.map(([, lines]) =>
    Object.fromEntries([...lines.matchAll(/^ {2}([a-z ]+): (.*)/gm)].map(([, name, value]) => [name, value])),
  );
  return { ...prompt, picks };
}

export const pictureOf = ({ meta }, number = 1) =>
  readFileSync(meta[number === 1 ? "file_path" : `file_path_${number}`]).toString("base64");

export const fileCount = ({ meta }) => Object.keys(meta).filter((key) => key.startsWith("file_path")).length;

/** Drags a region. */
export async function pickRegion(page, [left, top], [right, bottom]) {
  await startPicking(page);
  await page.mouse.move(left, top);
  await page.mouse.down();
  await page.mouse.move(right, bottom, { steps: 2 });
  await page.mouse.up();
}

/** Returns a prompt's steps, without their ages. */
export const stepsOf = (prompt) =>
  partOf(prompt, "Steps")
    ?.slice(1)
    .map((line) => line.replace(/^\(.*? ago\) /, ""));

/** A route for `served`. */
export const html = (body) => [
  200,
  "text/html; charset=utf-8",
  `<!doctype html><overlay><style>body, p { margin: 0 }</style>${body}`,
];

/** Returns the colours, such as "#ff0000", at points of a PNG that is given in base64. */
export function coloursAt(page, png, ...points) {
  return page.evaluate(
    async ([png, points]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      return points.map(
        ([x, y]) =>
          `#${[...pen.getImageData(x, y, 1, 1).data.slice(0, 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`,
      );
    },
    [png, points],
  );
}

/**
 * Starts a session and an app. Each route is a handler, or [status, type, text]. A page's `<overlay>` becomes the
 * script tag.
 */
export async function served(t, routes, { path = "/", flags, host, ...options } = {}) {
  host ??= await startHost(t, undefined, flags);
  const server = createServer((request, response) => {
    const route = routes[request.url] ?? [404, "text/plain", ""];
    if (typeof route === "function") return route(response, request);
    const [status, type, text] = route;
    response.writeHead(status, { "content-type": type, "access-control-allow-origin": "*" });
    response.end(text.replaceAll("<overlay>", `<script src="${host.url}/overlay.js"></script>`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  const url = `http://localhost:${server.address().port}${path}`;
  return {
    host,
    page: await visit(t, url, { viewport: { width: 1000, height: 600 }, reducedMotion: "reduce", ...options }),
  };
}

/** Returns the lines of the part of a prompt whose heading begins so, the heading first. */
export function partOf({ content }, heading) {
  return new RegExp(`^${heading}.*(?:\n {2}.*)*`, "m")
    .exec(content)?.[0]
    .split("\n")
    .map((line) => line.trim());
}
