import { connectSession, History } from "../../client/src/internal";
import { Draft, Markdown, mount, Outbox } from "../../ui";
import { App } from "./App";
import page from "./page.css";
import panels from "./panels.css";
import { server } from "./routes";

const history = new History(server);
const outbox = new Outbox(history, server, "aiui-console-outbox");
const draft = new Draft("aiui-console-draft");
const session = connectSession({ ...server, role: "console", label: "Console" });

await Markdown.load(); // the conversation is scrolled by the height of its answers
draft.focus();
mount(document.body, <App history={history} outbox={outbox} draft={draft} session={session} />, page, panels);
