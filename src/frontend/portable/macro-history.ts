/** What each macro may stand for at a point in the source, when nobody knows which branches a driver will take. */

import { expandMacros } from './expand-macros.ts';

/** One arm of an `#if`. What happened in an arm that is still open has happened for certain. */
export interface Branch {
  isOpen: boolean;
}

/** A `#define` or an `#undef`. */
export interface MacroChange {
  readonly name: string;
  /** What follows the name in a `#define`. */
  readonly definition: string | undefined;
  readonly file: string;
  readonly branch: Branch;
}

/** One text that an operand may expand to, and the `#if` condition under which it does. */
export interface Expansion {
  readonly text: string;
  readonly condition: string;
}

/** The macro that tells a driver's preprocessor which change to `name` came last. It is 0 before the first. */
const tagOf = (name: string): string => `__clc_change_${name}`;

export class MacroHistory {
  readonly #changes = new Map<string, MacroChange[]>();
  readonly #tagged = new Set<string>();

  /** Every macro that the source and its tags change. */
  get names(): string[] {
    return [...this.#changes.keys(), ...[...this.#tagged].map(tagOf)];
  }

  changesTo(name: string): MacroChange[] {
    return this.#changes.get(name) ?? [];
  }

  record(change: MacroChange): void {
    this.#changes.set(change.name, [...this.changesTo(change.name), change]);
  }

  /** The directives that must follow a change, for the conditions that `expansions` has given. */
  tag(change: MacroChange): string {
    if (!this.#tagged.has(change.name)) return '';
    const tag = tagOf(change.name);
    return `#undef ${tag}\n#define ${tag} ${this.changesTo(change.name).indexOf(change) + 1}\n`;
  }

  /** Expands `operand` once for each way in which its macros may be defined. `known` has those that are settled. */
  *expansions(operand: string, known: Map<string, string | undefined>, conditions: string[] = []): Iterable<Expansion> {
    let unsettled: string | undefined;
    const text = expandMacros(operand, (name) => {
      if (!known.has(name) && this.#changes.has(name)) unsettled ??= name;
      return known.get(name);
    });
    if (unsettled === undefined) {
      yield { text: text.trim(), condition: conditions.join(' && ') || '1' };
      return;
    }
    this.#tagged.add(unsettled);
    const changes = this.changesTo(unsettled);
    for (let last = changes.findLastIndex(({ branch }) => branch.isOpen); last < changes.length; last++) {
      const settled = new Map(known).set(unsettled, changes[last]?.definition);
      yield* this.expansions(operand, settled, [...conditions, `${tagOf(unsettled)} == ${last + 1}`]);
    }
  }
}
