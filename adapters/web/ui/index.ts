// The parts that the console and the overlay share. The components are Preact's, and depend on no URL and on no element
// outside their root. All that is exported here loads with the overlay's panel, so what it loads later, such as
// Conversation, is imported from its own file.
//
//   const history = new History({ url });
//   const outbox = new Outbox(history, { url }, "aiui-outbox");
//   const draft = new Draft("aiui-draft");
//   mount(shadowRoot, <>
//     <Conversation history={history} outbox={outbox} draft={draft} self="page" />
//     <ActivityLine activity={useStore(history).activity} />   // within a component
//     <Composer draft={draft} server={{ url }} onSend={(prompt) => outbox.send(prompt)} />
//   </>, ownCss);

export { ActivityLine, asksQuestion } from "./components/ActivityLine";
export { Action, actOnce, ignoreFollowingClicks } from "./components/buttons";
export { byNeed } from "./components/byNeed";
export { Composer } from "./components/composer/Composer";
export { RecorderButton, release, useStart } from "./components/composer/recording";
export type { LogSubject } from "./components/conversation/Conversation";
export { NoWayAlert, WayLabel } from "./components/Delivery";
export { isPicture, isPlayable, SentFile } from "./components/files";
export { Icon } from "./components/Icon";
export { Markdown } from "./components/markdown/Markdown";
export { mount } from "./components/mount";
export { OpenQuestion } from "./components/requests/OpenQuestion";
export { asData, instructionOf } from "./state/data";
export { Draft, type Prompt } from "./state/draft";
export type { StoredFiles } from "./state/entry";
export { isOnItsWay, Outbox } from "./state/outbox";
export { answerIsDue, connectionStatus, latestStatus, type Status } from "./state/status";
export { Store, useStore } from "./state/store";
export { hasUnsentWork, readyToReload } from "./storage/leaving";
export { PromptStorage } from "./storage/prompts";
export { sentence, shortTime } from "./words";
