// Keeps what is needed to put a sent prompt back, beyond its text: its unmarked pictures, its steps, and what was left out.

import { PromptStorage } from "../../../ui";
import type { Pick } from "../capture/picks";
import type { Step } from "../loader/steps";
import { rereadId } from "./reread";
import type { Shot } from "./shots";

type Sent = { tag: string; omitted: string[]; steps?: Step[]; shots: Omit<Shot, "files">[]; files: readonly File[] };

const KEPT_PROMPTS = 5;

/** Holds this tab's last few prompts, by the tags of their data blocks. It survives a reload. */
export class SentEvidence {
  #storage = new PromptStorage<Sent>("aiui-overlay-sent", () => false); // what was sent is no unsent work
  #list: Sent[] = [];

  async load() {
    const kept = await this.#storage.load();
    this.#list = kept.filter(({ lostFiles }) => lostFiles.length === 0).map(({ prompt }) => prompt);
  }

  keep(
    tag: string,
    { picks, shots, omitted, steps }: { picks: Pick[]; shots: Shot[]; omitted: string[]; steps: Step[] },
  ) {
    const boxesOf = ({ boxes }: Shot) =>
      Object.fromEntries(
        picks.flatMap(({ id }, index) => (id in boxes ? [[rereadId(tag, index + 1), boxes[id]]] : [])),
      );
    const described = shots.map((shot) => ({ ...shot, files: undefined, boxes: boxesOf(shot) }));
    const sent = { tag, omitted, steps, shots: described, files: shots.flatMap(({ files }) => files) };
    this.#list = [...this.#list, sent].slice(-KEPT_PROMPTS);
    this.#storage.save(this.#list);
  }

  find(tag: string): { shots: Shot[]; omitted: string[]; steps: Step[] } {
    const { shots = [], steps = [], files = [], omitted = [] } = this.#list.find((sent) => sent.tag === tag) ?? {};
    return { omitted, steps, shots: shots.map((shot, index) => ({ ...shot, files: [files[index]] })) };
  }
}
