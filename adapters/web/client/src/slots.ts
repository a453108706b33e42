import { notify } from "./listeners";

/** Is called when the hub has taken a write, or with the reason when it has refused it. */
type OnSettled = (refusal?: string) => void;

/** A write that takes the place of others, which the hub will not answer, settles them too. */
type Unconfirmed = { json: string; waiting: OnSettled[] };

/** A write for the hub. With ifAbsent, it takes effect only if the slot is empty there. */
export type SlotWrite = { slot: string; json: string; ifAbsent?: true };

/**
 * One view's copy of the bus's slots. The view's own writes show at once, and give way to the hub's
 * value once the hub has echoed or refused them. Values are kept as JSON, so no caller can alter them.
 */
export class Slots {
  /** The values that the hub last reported. */
  #confirmed = new Map<string, string>();
  /** This view's writes that the hub has yet to echo, oldest first. */
  #unconfirmed = new Map<string, Unconfirmed[]>();
  #onChange: (slot: string) => void;

  constructor(onChange: (slot: string) => void) {
    this.#onChange = onChange;
  }

  get(slot: string): any {
    const json = this.#visible(slot);
    return json === undefined ? undefined : JSON.parse(json);
  }

  get isEmpty(): boolean {
    return this.#confirmed.size + this.#unconfirmed.size === 0;
  }

  all(): Record<string, any> {
    return Object.fromEntries(
      [...this.#confirmed.keys(), ...this.#unconfirmed.keys()].map((slot) => [slot, this.get(slot)]),
    );
  }

  /**
   * Records this view's write. Of writes that were not sent, only the last is kept, since no echo will come for the
   * others.
   */
  write(slot: string, json: string, sent: boolean, onSettled?: OnSettled) {
    const writes = [...(this.#unconfirmed.get(slot) ?? []), { json, waiting: onSettled ? [onSettled] : [] }];
    this.#change(slot, () => this.#unconfirmed.set(slot, sent ? writes : [lastOf(writes)]));
  }

  /** Records the hub's value, which may be the echo of this view's oldest write. */
  confirm(slot: string, json: string, isEcho: boolean) {
    const writes = this.#unconfirmed.get(slot);
    const echoed = isEcho && writes?.[0].json === json ? writes[0] : undefined;
    this.#change(slot, () => {
      this.#confirmed.set(slot, json);
      if (echoed) writes?.shift();
    });
    notify(echoed?.waiting ?? []);
  }

  /** Undoes this view's oldest write, which the hub has refused. */
  undo(slot: string, refusal: string) {
    const writes = this.#unconfirmed.get(slot);
    const refused = writes?.[0];
    this.#change(slot, () => writes?.shift());
    notify(refused?.waiting ?? [], refusal);
  }

  /**
   * Returns what to send to a hub that this view has just joined: the slots that a restart has cost it, and the last of
   * each slot's unconfirmed writes.
   */
  rejoin(hubState: Record<string, unknown>): SlotWrite[] {
    const toSend: SlotWrite[] = [];
    for (const [slot, json] of this.#confirmed) {
      if (!Object.hasOwn(hubState, slot) && !this.#unconfirmed.has(slot)) toSend.push({ slot, json, ifAbsent: true });
    }
    for (const [slot, writes] of this.#unconfirmed) {
      const last = lastOf(writes);
      this.#unconfirmed.set(slot, [last]);
      toSend.push({ slot, json: last.json });
    }
    return toSend;
  }

  #visible(slot: string): string | undefined {
    return this.#unconfirmed.get(slot)?.at(-1)?.json ?? this.#confirmed.get(slot);
  }

  #change(slot: string, apply: () => void) {
    const before = this.#visible(slot);
    apply();
    if (this.#unconfirmed.get(slot)?.length === 0) this.#unconfirmed.delete(slot);
    if (this.#visible(slot) !== before) this.#onChange(slot);
  }
}

function lastOf(writes: Unconfirmed[]): Unconfirmed {
  return { json: writes.at(-1)!.json, waiting: writes.flatMap(({ waiting }) => waiting) };
}
