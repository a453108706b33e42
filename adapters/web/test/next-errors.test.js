// What Next shows of an error reaches the model, for as long as it stands.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { nextApp, startNext } from "./next.js";
import { justType, partOf, send } from "./overlay.js";
import { startSession } from "./vite.js";

const FILES = {
  "next.config.ts": `import aiui from "aiui-claude-channel-client/next";
    export default aiui({ basePath: "/shop", rewrites: async () => [{ source: "/orders", destination: "/boom" }] });`,
  "proxy.ts": `import { NextResponse, type NextRequest } from "next/server";
    export default function proxy({ nextUrl }: NextRequest) {
      if (nextUrl.pathname === "/account") throw new Error("the session store is down");
      if (nextUrl.pathname === "/past") return NextResponse.rewrite(new URL("/shop/boom", nextUrl));
    }`,
  "app/effect/page.tsx": `"use client";
    import { useEffect } from "react";
    export default function Effect() {
      useEffect(() => { throw new Error("the effect has failed"); }, []);
      return <p>Effect</p>;
    }`,
  "app/stock.ts": "export const stock: any = undefined;",
  "app/stock/page.tsx": `import { stock } from "../stock";
    export const dynamic = "force-dynamic";
    export default function Stock() { return <p>Left: {stock.oolong}</p>; }`,
  "app/api/stock/route.ts": `import { stock } from "../../stock";
    export const POST = async () => Response.json(stock.sencha);`,
  "app/api/ready/route.ts": `import { existsSync } from "node:fs";
    export async function GET() {
      if (!existsSync("ready.txt")) throw new Error("the database is starting");
      return Response.json(true);
    }`,
};

for (const [release, versions] of [
  ["16.5", "next"],
  ["16.4", "next-older"],
]) {
  browserTest(`Next ${release}`, async (t) => {
    const app = nextApp(FILES, versions);
    const host = await startSession(t, app);
    const url = `${await startNext(t, app, { path: "shop" })}shop`;
    const page = await visit(t, "about:blank");
    page.removeAllListeners("pageerror"); // Next throws the server's errors again in the page
    async function complain() {
      await justType(page);
      const prompt = await send(page, host, "It is broken.");
      await page.keyboard.press("Escape");
      return prompt;
    }
    const exception = async () => partOf(await complain(), "Server exception")?.slice(0, 3);
    const call = (method, path) =>
      page.evaluate(([method, path]) => fetch(path, { method }).then(({ status }) => status), [method, path]);

    await t.test("a page's exception under basePath, and after either kind of rewrite", async () => {
      for (const path of ["/boom", "/orders", "/past"]) {
        await page.goto(url + path);
        assert.deepEqual(await exception(), [
          `Server exception: ${app.lineOf("app/boom/page.tsx", "throw")}`,
          `GET /shop${path}`,
          "Error: the orders table is missing",
        ]);
      }
    });

    await t.test("a throw in proxy.ts", async () => {
      await page.goto(`${url}/account`);
      assert.deepEqual(await exception(), [
        `Server exception: ${app.lineOf("proxy.ts", "throw")}`,
        "GET /shop/account",
        "Error: the session store is down",
      ]);
    });

    await t.test("a throw in an effect, before the overlay has loaded", async () => {
      const thrown = page.waitForEvent("pageerror", ({ message }) => /the effect/.test(message));
      await page.route("**/overlay.js", (route) => thrown.then(() => route.continue()), { times: 1 });
      await page.goto(`${url}/effect`);
      assert.match(partOf(await complain(), "Console errors")[1], /Uncaught Error: the effect has failed/);
    });

    await t.test("a route's exception, until the same request succeeds", async () => {
      await page.goto(url);
      assert.equal(await call("GET", "/shop/api/ready"), 500);
      assert.deepEqual(await exception(), [
        `Server exception: ${app.lineOf("app/api/ready/route.ts", "throw")}`,
        "GET /shop/api/ready",
        "Error: the database is starting",
      ]);
      app.write("ready.txt", "");
      assert.equal(await call("GET", "/shop/api/ready"), 200);
      assert.equal(await exception(), undefined);
    });

    await t.test("exceptions that an edit of another file has mended", async () => {
      await page.goto(`${url}/stock`);
      assert.equal(await call("POST", "/shop/api/stock"), 500);
      await host.listed("overlay__errors");
      await justType(page);
      await page.locator("aiui-overlay").getByText("Server exception").nth(1).waitFor();
      app.edit("app/stock.ts", "undefined", "{ oolong: 3, sencha: 4 }");
      await page.getByText("Left: 3").waitFor();
      assert.doesNotMatch((await send(page, host, "And now?")).content, /Server exception|Error page|Cannot read/);
    });

    await t.test("Next's own tools hear from every socket that they ask", async () => {
      const sockets = [];
      page.on("websocket", (socket) => /_next/.test(socket.url()) && sockets.push(socket));
      await page.goto(url);
      await complain();
      const call = {
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "get_page_metadata", arguments: {} },
      };
      const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
      const answer = await fetch(`${url}/_next/mcp`, { method: "POST", headers, body: JSON.stringify(call) });
      assert.match(await answer.text(), /app\/page\.tsx/);
      assert.equal(sockets.length, 1);
    });
  });
}
