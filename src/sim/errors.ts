import type { SourcePosition } from '../support/errors.ts';

export type FaultKind =
  'out-of-bounds' | 'data-race' | 'uninitialized' | 'barrier-divergence' | 'runaway' | 'timeout' | 'other';

/** A place in the source that has a part in a fault. */
export interface FaultPlace extends SourcePosition {
  /** What happened there, such as `written`. */
  readonly action: string;
  /** Its global id. Only a checked run knows it. */
  readonly workItem?: number[];
  /** The calls that led there, innermost first. Only a checked run knows them. */
  readonly callers: SourcePosition[];
}

/** The code did something that would go wrong on a GPU. The message says what, and where. */
export class SimulationError extends Error {
  readonly kind: FaultKind;
  /** The variable or argument that it concerns, in a checked run. */
  readonly variable: string | undefined;
  /** The fault's own place first. Empty unless the kernel was compiled with `debug`. */
  readonly places: FaultPlace[];

  constructor(message: string, kind: FaultKind = 'other', places: FaultPlace[] = [], variable?: string) {
    super(message);
    this.name = 'SimulationError';
    this.kind = kind;
    this.variable = variable;
    this.places = places;
  }
}

export const outOfBounds = (reason: string): SimulationError =>
  new SimulationError(`out of bounds: ${reason}`, 'out-of-bounds');

const formatPosition = ({ file, line, column }: SourcePosition): string =>
  [file, line, line && column].filter(Boolean).join(':');

/** As lines of a message. */
export function formatPlace(place: FaultPlace): string {
  const item = place.workItem ? ` by work-item (${place.workItem.join(', ')})` : '';
  const callers = place.callers.map((caller) => `\n    called from ${formatPosition(caller)}`);
  return `\n  ${place.action} at ${formatPosition(place)}${item}${callers.join('')}`;
}

export const hex = (value: number): string => `0x${value.toString(16)}`;
