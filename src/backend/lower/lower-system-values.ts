/** Replaces system values and arguments with what the launch ABI supplies. */

import { type Piece, readPieces } from '../../middle/memory/byte-pieces.ts';
import { rewriteSimplified } from '../../middle/opt/simplifier.ts';
import { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { Block, firstBlock, type NirFunction, type Shader, type ShaderInfo } from '../../nir/shader.ts';
import { alignUp } from '../../support/align-up.ts';
import type { ThreadSetup } from '../launch-abi.ts';
import { segmentAddress } from '../relocations.ts';
import { AXES, WorkItemIds } from './work-item-ids.ts';

function lowerSystemValue(
  b: Builder,
  { op, attrs, bitSize, components }: Instr,
  info: ShaderInfo,
  setup: ThreadSetup,
): Instr | undefined {
  const values = new WorkItemIds(b, info, setup);
  const each = (value: (axis: number) => Instr): Instr =>
    b.vec(AXES.slice(0, components).map((axis) => b.u2u(value(axis), bitSize)));
  switch (op) {
    case 'load_work_dim':
      return each(() => setup.loadSystemValue(b, 'workDim', 0));
    case 'load_workgroup_id':
      return bitSize === 32 ? undefined : each((axis) => values.groupId(axis));
    case 'load_workgroup_size':
      return each((axis) => values.localSize(axis));
    case 'load_enqueued_workgroup_size':
      return each((axis) => values.enqueuedSize(axis));
    case 'load_global_size':
      return each((axis) => values.globalSize(axis, bitSize));
    case 'load_runtime_value':
      return setup.loadRuntimeValue!(b, attrs.item!, attrs.base ?? 0);
    case 'load_num_workgroups':
      return each((axis) => values.groupCount(axis));
    case 'load_base_global_invocation_id':
      return each((axis) => values.globalOffset(axis));
    case 'load_global_invocation_id':
      return each((axis) => values.globalId(axis, values.globalOffset(axis), bitSize));
    case 'load_global_invocation_index':
      return values.globalIndex(bitSize);
    case 'load_local_invocation_id':
      return each((axis) => values.localId(axis));
    case 'load_local_invocation_index':
      return each(() => values.localIndex());
    case 'load_subgroup_id':
      return setup.givesThreadIndex ? undefined : each(() => values.thread());
    case 'load_num_subgroups':
      return each(() => values.threadCount());
    case 'load_subgroup_size':
      return b.int(setup.simd, bitSize);
    case 'load_constant_base_ptr':
      return segmentAddress(b, 'constants');
    default:
      return undefined;
  }
}

function loadArguments(b: Builder, setup: ThreadSetup, offset: number, { bitSize, components }: Instr): Instr {
  const pieces: Piece[] = [];
  for (let at = offset & ~3; at < offset + (bitSize / 8) * components; at += 4) {
    pieces.push({ offset: at, value: setup.loadArgument(b, at) });
  }
  return readPieces(b, pieces, offset, bitSize, components);
}

/** The payload lives in registers, which cannot be indexed; returns the scratch offset of a copy of the arguments. */
function copyArgsToScratch(fn: NirFunction, info: ShaderInfo, setup: ThreadSetup, prologue: Block): number {
  const b = new Builder(fn, [prologue]);
  const start = alignUp(info.scratchSize, 128);
  for (let at = 0; at < info.argsSize; at += 4) {
    b.intrinsic('store_scratch', [setup.loadArgument(b, at), b.int(start + at)], { alignMul: 4 });
  }
  info.scratchSize = start + alignUp(info.argsSize, 4);
  return start;
}

export function lowerSystemValues(fn: NirFunction, shader: Shader, setup: ThreadSetup): boolean {
  const { info } = shader;
  const prologue = new Block();
  let argsInScratch: number | undefined;
  const changed = rewriteSimplified(fn, shader, (b, instr) => {
    if (!instr.info.intrinsic) return b.simplify(instr);
    if (instr.op !== 'load_kernel_input')
      return instr.srcs.length ? undefined : lowerSystemValue(b, instr, info, setup);
    const { srcs, attrs, bitSize, components } = instr;
    const { base = 0, alignMul, alignOffset } = attrs;
    // An offset past the arguments, which only dead code can have, must not name a register.
    if (srcs[0].isFloating && base + srcs[0].low >= info.argsSize) return b.undef(bitSize, components);
    if (srcs[0].isFloating) return loadArguments(b, setup, base + srcs[0].low, instr);
    argsInScratch ??= copyArgsToScratch(fn, info, setup, prologue);
    return b.intrinsic(
      'load_scratch',
      [b.addOffset(srcs[0], argsInScratch + base)],
      { alignMul, alignOffset },
      bitSize,
      components,
    );
  });
  firstBlock(fn.body).instrs = prologue.instrs.concat(firstBlock(fn.body).instrs);
  return changed;
}
