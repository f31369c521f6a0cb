/** The profile, as a gutter that shows each line's share of the cycles. */

import { type Extension, RangeSet, StateEffect, StateField } from '@codemirror/state';
import { GutterMarker, gutter } from '@codemirror/view';
import type { LineProfile } from 'unplugin-clc/sim';
import { element } from '../dom.ts';

export type HotLine = LineProfile & { share: number };

export function withShares(lines: LineProfile[]): HotLine[] {
  const total = lines.reduce((sum, { cycles }) => sum + cycles, 0);
  return lines.map((line) => ({ ...line, share: line.cycles / (total || 1) }));
}

const percent = (part: number): string => (part > 0 && part < 0.005 ? '<1%' : `${Math.round(100 * part)}%`);

export function describeCost(cost: HotLine): string {
  const { line, share, cycles, stalls, globalAccesses, cacheLines, sharedAccesses, bankConflicts } = cost;
  const each = (count: number, accesses: number): number => Number((count / accesses).toFixed(1));
  return [
    `line ${line}: ${percent(share)} of cycles`,
    stalls > 0 && `${percent(stalls / cycles)} stalled`,
    globalAccesses > 0 && `cache lines/access: ${each(cacheLines, globalAccesses)}`,
    sharedAccesses > 0 && `bank conflicts/access: ${each(bankConflicts, sharedAccesses)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

class HeatMarker extends GutterMarker {
  readonly #cost: HotLine;

  constructor(cost: HotLine) {
    super();
    this.#cost = cost;
  }

  override toDOM(): Node {
    const { share } = this.#cost;
    const marker = element('div', { className: 'heat', title: describeCost(this.#cost) }, percent(share));
    marker.style.setProperty('--share', String(share));
    return marker;
  }
}

/** The lines must be in the document. */
export const setHeat = StateEffect.define<HotLine[]>();

const markersField = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(markers, { effects, state, changes }) {
    const lines = effects.find((effect) => effect.is(setHeat))?.value;
    const given = lines?.map((cost) => new HeatMarker(cost).range(state.doc.line(cost.line).from));
    return given ? RangeSet.of(given, true) : markers.map(changes);
  },
});

export const heatGutter: Extension = [
  markersField,
  gutter({ class: 'heat-gutter', markers: ({ state }) => state.field(markersField) }),
];
