/**
 * A pointer to bytes or words is nearly always at a dword, but nothing promises that, and without it each dword takes a
 * message of its own. So a small kernel that would gain is compiled twice, and tests its pointers as it starts.
 * Addresses must be `base + constant`, and still count from `load_buffer_start`.
 */

import { Ranges } from '../../middle/opt/ranges.ts';
import { Builder } from '../../nir/builder.ts';
import { Cloner } from '../../nir/clone.ts';
import { alignmentOf, type Instr } from '../../nir/instr.ts';
import { Block, firstBlock, If, type NirFunction, type Shader } from '../../nir/shader.ts';
import { countInstrs, forEachBlock, hasInstr } from '../../nir/walk.ts';
import { type Access, findAccessRuns } from './access-runs.ts';

/** The test costs about what one message does. The limits on size bound the time to compile. */
const MIN_SAVED_MESSAGES = 2;
const INSTRS_PER_SAVED_MESSAGE = 60;
const MAX_INSTRS = 600;
const MAX_RUN_BYTES = 16;

const isUnaligned = ({ attrs, info }: Instr): boolean =>
  attrs.surface !== undefined && (info.access === 'load' || info.access === 'store') && alignmentOf(attrs) < 4;

/** Whether an offset into `surface` is a multiple of four if its start is. */
function followsStart(value: Instr, surface: number, ranges: Ranges, assumed: Set<Instr>): boolean {
  const { op, srcs, attrs } = value;
  if (assumed.has(value) || (ranges.ones(value) & 3) === 0) return true;
  if (op === 'load_buffer_start') return attrs.surface === surface;
  assumed.add(value); // If that is wrong, so is the whole answer.
  const isSum = op === 'iadd' || op === 'isub' || op === 'phi';
  return isSum && srcs.every((src) => followsStart(src, surface, ranges, assumed));
}

const savedMessages = (run: Access[]): number => ((Math.max(...run.map(({ end }) => end)) - run[0].offset) >> 2) - 1;

export function optAlignedBuffers(fn: NirFunction, { info }: Shader): boolean {
  const size = countInstrs(fn.body);
  if (size > MAX_INSTRS || !hasInstr(fn.body, isUnaligned)) return false;
  const ranges = new Ranges(fn, info);
  const gains = (run: Access[]): boolean => {
    const [{ instr, base, offset }] = run;
    if (!base || offset % 4 !== 0 || !isUnaligned(instr) || savedMessages(run) < 1) return false;
    return followsStart(base, instr.attrs.surface!, ranges, new Set());
  };
  const runs: Access[][] = [];
  forEachBlock(fn.body, (block) => runs.push(...findAccessRuns(block, () => MAX_RUN_BYTES).filter(gains)));
  const saved = runs.reduce((sum, run) => sum + savedMessages(run), 0);
  if (saved < Math.max(MIN_SAVED_MESSAGES, size / INSTRS_PER_SAVED_MESSAGE)) return false;

  const general = fn.body;
  fn.body = [new Block()];
  const b = new Builder(fn);
  const surfaces = new Set(runs.map(([{ instr }]) => instr.attrs.surface));
  const starts = [...surfaces].map((surface) => b.intrinsic('load_buffer_start', [], { surface }, 32));
  const anyStart = starts.reduce((bits, start) => b.alu('ior', bits, start));
  const isAstray = b.alu('ine', b.alu('iand', anyStart, 3), 0);
  // What comes before the first access is shared, and hides the time that the test takes.
  const { instrs } = firstBlock(general);
  const end = instrs.findIndex((instr) => instr.info.behaviour !== 'pure');
  b.block.instrs.push(...instrs.splice(0, end < 0 ? instrs.length : end));
  const branch = b.append(new If(isAstray));
  branch.thenList = general;
  const cloner = new Cloner(b);
  b.inside(branch.elseList, () => cloner.cloneList(general));
  for (const { instr, offset } of runs.flat())
    cloner.copyOf(instr).attrs = { ...instr.attrs, alignMul: 4, alignOffset: offset & 3 };
  return true;
}
