// The parts that the console and the overlay share. They are Preact components, which know no URL and no element
// outside their root.
//
// Conversation is imported from its own file, so that the overlay can load it by need.
//
//   const history = new History({ url });
//   const outbox = new Outbox(history, { url }, "aiui-outbox");
//   const draft = new Draft("aiui-draft");
//   mount(shadowRoot, <>
//     <Conversation history={history} outbox={outbox} draft={draft} self="page" />
//     <ActivityLine activity={useStore(history).activity} />   // within a component
//     <Composer draft={draft} server={{ url }} onSend={(prompt) => outbox.send(prompt)} />
//   </>, ownCss);

export { ActivityLine, asksQuestion } from "./ActivityLine";
export { watchEndings } from "./answers";
export { Action, actOnce } from "./buttons";
export { Composer } from "./Composer";
export type { LogSubject } from "./Conversation";
export { Draft, type Prompt } from "./draft";
export type { StoredFiles } from "./entry";
export { isPicture, isPlayable, SentFile } from "./files";
export { Icon } from "./Icon";
export { Markdown } from "./Markdown";
export { mount } from "./mount";
export { Outbox } from "./outbox";
export { RecorderButton, release, useStart } from "./recording";
export { connectionStatus } from "./status";
export { Store, useStore } from "./store";
export { sentence } from "./words";
