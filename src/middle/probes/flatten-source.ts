/**
 * Makes one function of an unoptimised kernel, and values of its plain variables. Unlike the optimiser, it keeps every
 * mistake: no unset value is folded, and no access that might be out of bounds goes away.
 */

import { Builder } from '../../nir/builder.ts';
import { attrsAtOffset, type Instr, type Variable } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import { Block, firstBlock, type NirFunction, type Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { KERNEL_TWIN } from '../../spirv/kernel-notes.ts';
import type { SourcePosition } from '../../support/errors.ts';
import { analyzePrivateAccesses, type PrivateAccess } from '../memory/private-accesses.ts';
import { promote } from '../memory/promote-variables.ts';
import { inlineFunctions } from '../opt/inline-functions.ts';
import { optDeadCode } from '../opt/opt-dead-code.ts';
import { optPhis } from '../opt/opt-phis.ts';
import { LIBRARY_PREFIX } from '../spirv-to-nir/opencl/library-call.ts';
import { mark, markOf } from './marks.ts';
import type { VariableTable } from './variable-table.ts';

/** The library is not checked, so a call into it and the load of its result become one value. */
function markCalls(fn: NirFunction, shader: Shader): void {
  const libraryCalls = new Map<Instr, Instr>();
  rewrite(fn, (b, instr) => {
    const { op, srcs, attrs } = instr;
    const call = op === 'load_deref' && libraryCalls.get(srcs[0]);
    if (call) {
      const marked = { item: 'library', callee: call.attrs.callee };
      return b.intrinsic('debug_value', call.srcs.slice(1), marked, instr.bitSize, instr.components);
    }
    if (op !== 'call' || (fn === shader.entry && attrs.callee!.startsWith(KERNEL_TWIN))) return undefined;
    const isLibrary = attrs.callee!.startsWith(LIBRARY_PREFIX) && !shader.functions.has(attrs.callee!);
    if (isLibrary) libraryCalls.set(srcs[0], instr);
    else {
      mark(b, 'enter');
      b.call(attrs.callee!, srcs);
      mark(b, 'leave');
    }
    return null;
  });
}

/** Each variable is also declared as its function starts, since a jump may pass its declaration by. */
function numberDeclarations(fn: NirFunction, variables: VariableTable): void {
  const declared = new Map<Variable, SourcePosition | undefined>();
  forEachInstr(fn.body, (instr) => {
    if (markOf(instr) === 'declare') declared.set(instr.attrs.variable!, instr.position ?? undefined);
  });
  const declare = (b: Builder, variable: Variable): null => {
    b.intrinsic('debug_mark', [b.int(variables.numberOf(variable, declared.get(variable)))], { variable });
    return null;
  };
  rewrite(fn, (b, instr) => (markOf(instr) === 'declare' ? declare(b, instr.attrs.variable!) : undefined));
  const start = new Builder(fn, [new Block()]);
  for (const variable of fn.locals) declare(start, variable);
  firstBlock(fn.body).instrs = [...start.block.instrs, ...firstBlock(fn.body).instrs];
}

function isSafe({ address: { variable, offset, stride }, bitSize, components }: PrivateAccess): boolean {
  return stride === 0 && offset >= 0 && offset + (bitSize / 8) * components <= variable.sizeBytes;
}

/** Stores an unset value wherever the variable is read. */
function unsetVariable(b: Builder, { attrs, srcs }: Instr, accesses: PrivateAccess[]): void {
  const loads = accesses.filter(({ instr }) => instr.op === 'load_deref');
  const shapes = new Map(loads.map((load) => [`${load.address.offset} ${load.bitSize} ${load.components}`, load]));
  for (const { address, bitSize, components } of shapes.values()) {
    const unset = b.intrinsic('debug_value', [...srcs], { item: 'unset' }, bitSize, components);
    const at = b.addOffset(b.addressOf(attrs.variable!), address.offset);
    b.intrinsic('store_deref', [at, unset], attrsAtOffset({ mode: 'function_temp', alignMul: 1 }, address.offset));
  }
}

function promoteSafeVariables(fn: NirFunction): boolean {
  const safe = new Map([...analyzePrivateAccesses(fn)].filter(([, accesses]) => accesses.every(isSafe)));
  rewrite(fn, (b, instr) => {
    const accesses = markOf(instr) === 'declare' && safe.get(instr.attrs.variable!);
    if (!accesses) return undefined;
    unsetVariable(b, instr, accesses);
    return null;
  });
  return promote(fn, (variable) => safe.has(variable));
}

export function flattenSource(shader: Shader, variables: VariableTable): void {
  for (const each of shader.functions.values()) {
    markCalls(each, shader);
    numberDeclarations(each, variables);
  }
  inlineFunctions(shader);
  const fn = shader.entry!;
  // Promoting a pointer may free the variable that it points to, once no idle phi holds the address.
  while (promoteSafeVariables(fn)) {
    optPhis(fn);
    optDeadCode(fn);
  }
  forEachInstr(fn.body, (instr) => {
    if (markOf(instr) === 'declare') variables.addCopy(instr.attrs.variable!, instr.srcs[0].low);
  });
}
