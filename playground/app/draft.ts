/** All that the user can change in one tab. It is plain data, which is stored and shared as it is. */
export interface Draft {
  source: string;
  /** A zebin that was opened, in place of a source. */
  zebin?: Uint8Array;
  /** The toolbar's choices, by the name of the control. */
  settings: Texts;
  /** What was typed in the launch's fields, by `<kernel>/<field>`. Any other field has its default. */
  fields: Texts;
}

export type Texts = Record<string, string>;

export function createDraft(source: string, fields: Texts = {}): Draft {
  return { source, settings: {}, fields };
}

function isTexts(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.values(value).every((each) => typeof each === 'string');
}

/** Whether data from a link or from the browser's storage has the shape of a draft. */
export function isDraft(value: unknown): value is Draft {
  const { source, zebin, settings, fields } = (value ?? {}) as Draft;
  return typeof source === 'string' && (!zebin || zebin instanceof Uint8Array) && isTexts(settings) && isTexts(fields);
}
