/** The drafts of all tabs, kept in the browser's storage. */

import { fromJson, toJson } from '../protocol.ts';
import { type Draft, isDraft } from './draft.ts';
import { SAMPLES } from './samples.ts';

const DRAFT_KEY = 'clc-playground:draft:';
const OPEN_KEY = 'clc-playground:open';

/** Each draft has a key of its own, so that two windows can work on two of them. */
function stored(name: string): Draft | undefined {
  try {
    // A sample whose source is untouched follows its file.
    const draft = { source: SAMPLES.get(name)?.source, ...(fromJson(localStorage[DRAFT_KEY + name]) as object) };
    return isDraft(draft) ? draft : undefined;
  } catch {
    return undefined;
  }
}

export class Workspace {
  readonly #drafts = new Map<string, Draft>();
  #name: string;

  constructor() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(DRAFT_KEY));
    for (const name of [...SAMPLES.keys(), ...keys.sort().map((key) => key.slice(DRAFT_KEY.length))]) {
      const draft = stored(name) ?? structuredClone(SAMPLES.get(name));
      if (draft) this.#drafts.set(name, draft);
    }
    this.#name = this.#drafts.has(localStorage[OPEN_KEY]) ? localStorage[OPEN_KEY] : this.names[0];
  }

  get names(): string[] {
    return [...this.#drafts.keys()];
  }

  get name(): string {
    return this.#name;
  }

  get draft(): Draft {
    return this.#drafts.get(this.#name)!;
  }

  open(name: string): void {
    this.#name = name;
    this.#store(OPEN_KEY, name);
  }

  /** Opens a draft from outside in a new tab, so that it replaces nobody's work. */
  add(wanted: string, draft: Draft): void {
    let name = wanted;
    for (let number = 2; this.#drafts.has(name); number++) name = `${wanted} ${number}`;
    this.#drafts.set(name, draft);
    this.open(name);
  }

  /** A sample becomes what it was, and any other tab is closed. */
  reset(): void {
    localStorage.removeItem(DRAFT_KEY + this.#name);
    const sample = SAMPLES.get(this.#name);
    if (sample) {
      this.#drafts.set(this.#name, structuredClone(sample));
    } else {
      this.#drafts.delete(this.#name);
      this.open(this.names[0]);
    }
  }

  /** Says whether the browser had room. */
  save(): boolean {
    const { source, ...others } = this.draft;
    const isUntouched = source === SAMPLES.get(this.#name)?.source;
    return this.#store(DRAFT_KEY + this.#name, toJson(isUntouched ? others : this.draft));
  }

  #store(key: string, text: string): boolean {
    try {
      localStorage.setItem(key, text);
      return true;
    } catch {
      return false;
    }
  }
}
