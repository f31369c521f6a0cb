import type { Target } from '../../hardware/targets.ts';
import { alignmentOf, type Instr, isVolatile } from '../../nir/instr.ts';
import type { CfList, Shader } from '../../nir/shader.ts';
import { forEachNode, hasInstr } from '../../nir/walk.ts';
import { timesRun } from '../../support/times-run.ts';
import { analyzePerLane } from './analyze-per-lane.ts';
import { possibleStarts } from './private-registers.ts';

const MAX_BYTES = 256;

/** For a dword, in vector instructions. A load from scratch at a run-time offset is seldom started early. */
const COSTS = { scratch: 3.5, scratchLatency: 2, direct: 1, oneAddress: 2, addressPerLane: 3.5 };

/** Whether the kernel would be faster with all its private memory in registers, if they had room for it. */
export function prefersPrivateRegisters({ entry, info: { scratchSize } }: Shader, target: Target): boolean {
  if (scratchSize === 0 || scratchSize > MAX_BYTES) return false;
  const perLane = analyzePerLane(entry!, target);

  function gainOf(instr: Instr): number {
    if (instr.info.space !== 'scratch') return 0;
    const isLoad = instr.op === 'load_scratch';
    const offset = instr.srcs.at(-1)!;
    const { bitSize, components } = isLoad ? instr : instr.srcs[0];
    const isPlain = bitSize === 32 && alignmentOf(instr.attrs) >= 4 && !isVolatile(instr);
    if (!isPlain) return Number.NEGATIVE_INFINITY;
    if (offset.isFloating) return components * (COSTS.scratch - COSTS.direct);
    const saved = components * COSTS.scratch + (isLoad ? COSTS.scratchLatency : 0);
    if (!perLane[offset.id]) return saved - components * COSTS.oneAddress;
    if (isLoad) return saved - components * COSTS.addressPerLane;
    return saved - (1 + components) * possibleStarts(instr, scratchSize / 4).length;
  }

  const gainIn = (list: CfList): number =>
    list.reduce((gain, node) => {
      if (node.kind === 'loop') return gain + timesRun(1) * gainIn(node.body);
      if (node.kind === 'if') return gain + gainIn(node.thenList) + gainIn(node.elseList);
      return node.instrs.reduce((sum, instr) => sum + gainOf(instr), gain);
    }, 0);
  return gainIn(entry!.body) > 0;
}

/** Whether a loop looks up private memory by each lane's own index. From scratch, every such load is waited for. */
export function looksUpPrivateTable({ entry }: Shader, target: Target): boolean {
  const perLane = analyzePerLane(entry!, target);
  const isLookup = ({ op, srcs }: Instr): boolean => op === 'load_scratch' && perLane[srcs[0].id] === 1;
  let found = false;
  forEachNode(entry!.body, (node) => {
    found ||= node.kind === 'loop' && hasInstr(node.body, isLookup);
  });
  return found;
}
