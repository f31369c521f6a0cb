import type { Instr } from '../../nir/instr.ts';
import type { CfList, Shader } from '../../nir/shader.ts';

/**
 * The most dwords per lane that are live at once, roughly. A value counts
 * from its definition to its last use, or to the end of a loop around that use which it was not defined in.
 */
export function estimatePressure({ entry }: Shader): number {
  const starts = new Int32Array(entry!.idCount).fill(-1);
  const ends = new Int32Array(entry!.idCount);
  const values: Instr[] = [];
  /** The loops around the current instruction, outermost first, each with the values from outside that it uses. */
  const loops: { start: number; outsiders: Instr[] }[] = [];
  let now = 0;

  const use = (value: Instr): void => {
    if (!value.divergent || starts[value.id] < 0) return;
    ends[value.id] = now;
    loops.find(({ start }) => start > starts[value.id])?.outsiders.push(value);
  };
  const define = (instr: Instr): void => {
    starts[instr.id] = ends[instr.id] = now++;
    // A Boolean is a flag, and a vector is gathered only just before its store.
    if (instr.divergent && instr.bitSize > 1 && instr.op !== 'vec') values.push(instr);
  };
  const visit = (list: CfList): void => {
    for (const node of list) {
      if (node.kind === 'block') {
        for (const instr of [...node.phis, ...node.instrs]) {
          for (const src of instr.op === 'phi' && list[0] === node ? instr.srcs.slice(0, 1) : instr.srcs) {
            if (instr.op === 'phi' && src.divergent) ends[src.id] = Math.max(ends[src.id], now);
            else use(src);
          }
          define(instr);
        }
      } else if (node.kind === 'if') {
        visit(node.thenList);
        visit(node.elseList);
      } else {
        loops.push({ start: now++, outsiders: [] });
        visit(node.body);
        const [header] = node.body;
        if (header.kind === 'block') for (const phi of header.phis) use(phi.srcs[1]);
        for (const value of loops.pop()!.outsiders) ends[value.id] = now;
      }
    }
  };
  visit(entry!.body);

  const changes = new Int32Array(now + 1);
  for (const { id, bitSize, components } of values) {
    const dwords = Math.ceil(bitSize / 32) * components;
    changes[starts[id]] += dwords;
    changes[ends[id]] -= dwords;
  }
  let [live, peak] = [0, 0];
  for (const change of changes) {
    live += change;
    peak = Math.max(peak, live);
  }
  return peak;
}
