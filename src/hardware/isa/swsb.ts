import type { Bits } from './encoding/words.ts';

export type ExecutionPipe = 'float' | 'int' | 'long' | 'math';

/** The in-order pipeline in which a distance counts. Gfx12 has one, and cannot name it. */
export type Pipe = 'inferred' | 'all' | ExecutionPipe;

/** `set` gives this instruction the token; `dst` waits for its owner to finish, and `src` for it to read its sources. */
export type TokenMode = 'none' | 'set' | 'dst' | 'src';

/** The software scoreboard annotation. Only some kinds of distance and of token can share one. */
export interface Swsb {
  /** Wait for the in-order instruction this many back, 1 to 7, and all before it in its pipe. 0 waits for none. */
  readonly distance: number;
  readonly pipe: Pipe;
  readonly token: number;
  readonly mode: TokenMode;
}

export const MAX_DISTANCE = 7;
export const NO_SWSB: Swsb = { distance: 0, pipe: 'inferred', token: 0, mode: 'none' };

/** The same bits mean different annotations on these three kinds of instruction. */
export type SwsbUser = 'inOrder' | 'outOfOrder' | 'matrix';

/** One kind of annotation. Its token lies in the lowest bits, its distance above that, and `code` in the rest. */
export interface SwsbForm {
  readonly code: number;
  /** Null if it has no distance. */
  readonly pipe: Pipe | null;
  readonly mode: TokenMode;
  /** The instructions on which the code means this. */
  readonly on: 'any' | SwsbUser;
}

export interface SwsbForms {
  readonly bits: Bits;
  readonly tokenBits: number;
  readonly forms: readonly SwsbForm[];
}

export function swsbForm(code: number, pipe: Pipe | null, mode: TokenMode, on: SwsbForm['on'] = 'any'): SwsbForm {
  return { code, pipe, mode, on };
}

const isOn = ({ on }: SwsbForm, user: SwsbUser): boolean => on === 'any' || on === user;

/** Returns -1 if no form can hold the annotation. */
export function encodeSwsb(
  { distance, pipe, token, mode }: Swsb,
  user: SwsbUser,
  { tokenBits, forms }: SwsbForms,
): number {
  if (distance >>> 0 > MAX_DISTANCE || token >>> tokenBits !== 0) return -1;
  if (mode === 'none' && distance === 0) return 0;
  for (const form of forms) {
    if (form.mode !== mode || form.pipe !== (distance ? pipe : null) || !isOn(form, user)) continue;
    return mode === 'none' ? form.code | distance : form.code | (distance << tokenBits) | token;
  }
  return -1;
}

/** Returns undefined for a reserved encoding. */
export function decodeSwsb(value: number, user: SwsbUser, { tokenBits, forms }: SwsbForms): Swsb | undefined {
  if (value === 0) return NO_SWSB;
  for (const form of forms) {
    const { code, pipe, mode } = form;
    const shift = mode === 'none' ? 0 : tokenBits;
    const token = value & ((1 << shift) - 1);
    const distance = pipe ? (value >> shift) & MAX_DISTANCE : 0;
    if (value === (code | (distance << shift) | token) && isOn(form, user)) {
      return { distance, pipe: pipe ?? 'inferred', token, mode };
    }
  }
}
