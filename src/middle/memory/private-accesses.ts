/** Finds the private variables whose address goes nowhere but into loads and stores. */

import { alignmentOf, type Instr, type Variable } from '../../nir/instr.ts';
import type { CfList, NirFunction } from '../../nir/shader.ts';
import { analyzeVariableAddresses, findEscapes, type VariableAddress } from './variable-addresses.ts';

export interface PrivateAccess {
  readonly instr: Instr;
  readonly address: VariableAddress;
  /** What it loads or stores. */
  readonly bitSize: number;
  readonly components: number;
  readonly loopDepth: number;
}

/** Gives the accesses of each such variable; none for one that is unused. */
export function analyzePrivateAccesses(fn: NirFunction): Map<Variable, PrivateAccess[]> {
  const addresses = analyzeVariableAddresses(fn);
  const escaped = findEscapes(fn, addresses);
  const contained = fn.locals.filter((variable) => !escaped.has(variable));
  const accesses = new Map<Variable, PrivateAccess[]>(contained.map((variable) => [variable, []]));

  function visit(instr: Instr, loopDepth: number): void {
    const { op, srcs } = instr;
    const address = (op === 'load_deref' || op === 'store_deref') && addresses.get(srcs[0]);
    if (!address) return;
    const { bitSize, components } = srcs[1] ?? instr;
    accesses.get(address.variable)?.push({ instr, address, bitSize, components, loopDepth });
  }

  function visitList(list: CfList, loopDepth: number): void {
    for (const node of list) {
      if (node.kind === 'loop') visitList(node.body, loopDepth + 1);
      else if (node.kind === 'if') visitList([...node.thenList, ...node.elseList], loopDepth);
      else for (const instr of node.instrs) visit(instr, loopDepth);
    }
  }

  visitList(fn.body, 0);
  return accesses;
}

/** Where in its variable an access may start, in rising order. One that must be out of bounds starts nowhere. */
export function possibleOffsets({ instr, address, bitSize, components }: PrivateAccess): number[] {
  const { variable, offset, stride } = address;
  if (stride === 0) return offset >= 0 && offset < variable.sizeBytes ? [offset] : [];
  const align = Math.min(alignmentOf(instr.attrs), variable.alignBytes);
  const offsets: number[] = [];
  const last = variable.sizeBytes - (bitSize / 8) * components;
  for (let at = ((offset % stride) + stride) % stride; at <= last; at += stride) if (at % align === 0) offsets.push(at);
  return offsets;
}
