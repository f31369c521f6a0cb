import { InternalError } from '../../support/errors.ts';

/** The in-order pipeline in which a distance counts. Gfx12 has one, and cannot name it. */
export type Pipe = 'inferred' | 'all' | 'float' | 'int' | 'long';

/** `set` gives this instruction the token; `dst` waits for its owner to finish, and `src` for it to read its sources. */
export type TokenMode = 'none' | 'set' | 'dst' | 'src';

/**
 * The software scoreboard annotation. It can hold both a distance and a token only when the pipe is `inferred`
 * and the mode is `set` (on a send or math) or `dst` (on anything else).
 */
export interface Swsb {
  /** Wait for the in-order instruction this many back, 1 to 7, and all before it in its pipe. 0 waits for none. */
  readonly distance: number;
  readonly pipe: Pipe;
  readonly token: number;
  readonly mode: TokenMode;
}

export const TOKEN_COUNT = 16;
export const MAX_DISTANCE = 7;
export const NO_SWSB: Swsb = { distance: 0, pipe: 'inferred', token: 0, mode: 'none' };

const PIPE_BITS: Record<Pipe, number> = { inferred: 0x00, all: 0x08, float: 0x10, int: 0x18, long: 0x50 };
const MODE_BITS: Record<Exclude<TokenMode, 'none'>, number> = { dst: 0x20, src: 0x30, set: 0x40 };
const COMBINED = 0x80;

export function encodeSwsb({ distance, pipe, token, mode }: Swsb, outOfOrder: boolean): number {
  if (distance >>> 0 > MAX_DISTANCE || token >>> 0 >= TOKEN_COUNT) {
    throw new InternalError(`no scoreboard annotation has distance ${distance} and token ${token}`);
  }
  if (mode === 'none') return distance && PIPE_BITS[pipe] | distance;
  if (distance === 0) return MODE_BITS[mode] | token;
  // A send has no pipe to infer, so its distance counts in all of them.
  if (mode !== (outOfOrder ? 'set' : 'dst') || (pipe !== 'inferred' && !(outOfOrder && pipe === 'all'))) {
    throw new InternalError(`a distance in the ${pipe} pipe cannot share this annotation with a ${mode} token`);
  }
  return COMBINED | (distance << 4) | token;
}

/** Returns undefined for a reserved encoding. */
export function decodeSwsb(bits: number, outOfOrder: boolean): Swsb | undefined {
  if (bits === 0) return NO_SWSB;
  const token = bits & 15;
  if (bits & COMBINED) return { distance: (bits >> 4) & 7, pipe: 'inferred', token, mode: outOfOrder ? 'set' : 'dst' };
  const mode = (['dst', 'src', 'set'] as const).find((name) => MODE_BITS[name] === (bits & 0x70));
  if (mode) return { distance: 0, pipe: 'inferred', token, mode };
  const pipe = (Object.keys(PIPE_BITS) as Pipe[]).find((name) => PIPE_BITS[name] === (bits & 0x78));
  return pipe && { distance: bits & 7, pipe, token: 0, mode: 'none' };
}
