import type { Texts } from '../draft.ts';
import { FieldError } from './numbers.ts';

export interface Field {
  /** Unique in its form. */
  name: string;
  label: string;
  text: string;
  choices?: readonly string[];
  error?: string;
}

export interface FieldGroup {
  title: string;
  note: string;
  fields: Field[];
}

/** Reads what was typed, and learns on the way which fields there are and what is wrong with them. */
export class Form {
  readonly groups: FieldGroup[] = [];
  readonly #typed: (name: string) => string | undefined;

  constructor(texts: Texts, kernelName: string) {
    this.#typed = (name) => texts[`${kernelName}/${name}`];
  }

  get errors(): string[] {
    return this.groups.flatMap(({ fields }) => fields.flatMap(({ name, error }) => (error ? `${name} ${error}` : [])));
  }

  startGroup(title: string, note = ''): void {
    this.groups.push({ title, note, fields: [] });
  }

  /** A field that is wrong gives its default's value, so that the rest of the form can still be read. */
  text<T>(name: string, byDefault: string, parse: (text: string) => T): T {
    const field = this.#add(name, this.#typed(name) ?? byDefault);
    try {
      return parse(field.text);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      field.error = error.message;
      return parse(byDefault);
    }
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[], byDefault: Choice): Choice {
    const chosen = choices.find((choice) => choice === this.#typed(name)) ?? byDefault;
    this.#add(name, chosen).choices = choices;
    return chosen;
  }

  #add(name: string, text: string): Field {
    const { title, fields } = this.groups.at(-1)!;
    fields.push({ name, label: name.startsWith(title) ? name.slice(title.length).trim() : name, text });
    return fields.at(-1)!;
  }
}
