/** Turns an unoptimised kernel into its checked build. The result goes through the usual passes. */

import type { KernelArg } from '../../kernel/kernel.ts';
import { type Probes, VARIABLE_TAG } from '../../kernel/probes.ts';
import { Builder } from '../../nir/builder.ts';
import { type Instr, type MemoryMode, SCOPE, type Variable } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import { Block, type CfList, firstBlock, type NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import type { SourcePosition } from '../../support/errors.ts';
import { systemVector, workItemsInGroup } from '../spirv-to-nir/instructions/built-in-values.ts';
import { pointerInto } from '../spirv-to-nir/instructions/pointers.ts';
import type { TranslatedKernel } from '../spirv-to-nir/spirv-to-nir.ts';
import { flattenSource } from './flatten-source.ts';
import { mark, markOf } from './marks.ts';
import { Origins, passesUnsetOn } from './origins.ts';
import { AccessProber } from './probe-accesses.ts';
import { Prober } from './prober.ts';
import { SPACES, VariableTable } from './variable-table.ts';

const USES: Partial<Record<string, string>> = { printf: 'printed', image_store: 'written to an image' };

function markBranches(fn: NirFunction, list: CfList): void {
  for (const [i, node] of list.entries()) {
    if (node.kind === 'loop') markBranches(fn, node.body);
    if (node.kind !== 'if') continue;
    const b = new Builder(fn, [list[i - 1]]);
    b.position = node.condition.position ?? b.block.instrs.at(-1)?.position ?? null;
    mark(b, 'branch', [node.condition]);
    markBranches(fn, node.thenList);
    markBranches(fn, node.elseList);
  }
}

/** Not an addition, whose constant would be taken for an offset into the variable. */
function tagged(b: Builder, address: Instr, variable: number, mode: MemoryMode): Instr {
  const tag = (2n * BigInt(variable) + 1n) << BigInt(VARIABLE_TAG.shift - 1);
  return pointerInto(b, b.alu('ior', address, tag), mode);
}

class Instrumenter {
  private readonly fn: NirFunction;
  private readonly args: KernelArg[];
  private readonly variables: VariableTable;
  /** What runs before the kernel's own code. */
  private readonly start: Builder;
  private readonly prober: Prober;
  private readonly origins: Origins;
  private readonly accesses: AccessProber;

  constructor(fn: NirFunction, args: KernelArg[], position: SourcePosition, variables: VariableTable) {
    this.fn = fn;
    this.args = args;
    this.variables = variables;
    this.start = new Builder(fn, [new Block()]);
    this.prober = new Prober(this.start, position);
    this.origins = new Origins(fn);
    this.accesses = new AccessProber(fn, this.prober, this.origins, variables);
  }

  run(): Probes {
    const { fn, start, prober } = this;
    this.announce(start);
    const outsideFunctions = new Set<Variable>();
    forEachInstr(fn.body, ({ attrs: { variable } }) => {
      if (variable && variable.mode !== 'function_temp') outsideFunctions.add(variable);
    });
    for (const variable of outsideFunctions) this.declare(start, variable);
    rewrite(fn, (b, instr) => this.instrument(b, instr));
    this.origins.finishPhis();
    rewrite(fn, lowerValueMark);
    firstBlock(fn.body).instrs = [...start.block.instrs, ...firstBlock(fn.body).instrs];
    prober.send(new Builder(fn), { event: 'end' });
    return { sites: prober.sites, variables: this.variables.entries };
  }

  private announce(b: Builder): void {
    const globalId = systemVector(b, 'load_global_invocation_id', 64).map((id) => b.u2u(id, 32));
    const counts = systemVector(b, 'load_num_workgroups');
    const group = systemVector(b, 'load_workgroup_id').reduceRight((sum, id, axis) =>
      b.alu('iadd', b.alu('imul', sum, counts[axis]), id),
    );
    this.prober.send(b, { event: 'start' }, [...globalId, group, workItemsInGroup(b)]);
  }

  private addressOf(b: Builder, variable: Variable): Instr {
    const address = b.addressOf(variable);
    return variable.initializer ? address : tagged(b, address, this.variables.numberOf(variable), variable.mode);
  }

  private declare(b: Builder, variable: Variable): void {
    const address = this.addressOf(b, variable);
    this.prober.send(b, { event: 'declare', variable: this.variables.numberOf(variable) }, [address]);
  }

  private tagLocalArgument(b: Builder, { op, srcs, attrs }: Instr): Instr | undefined {
    const index = this.args.findIndex(({ addressSpace, offset }) => addressSpace === 'local' && offset === attrs.base);
    if (index < 0) return undefined;
    const variable = this.variables.addLocalArgument(this.args[index], index);
    const address = tagged(b, b.emit(op, srcs, 64, 1, attrs), variable, 'mem_shared');
    this.prober.send(b, { event: 'declare', variable }, [address]);
    return address;
  }

  private use(b: Builder, values: Instr[], action: string): void {
    const origin = this.origins.ofAny(b, values);
    if (origin) b.when(b.alu('ine', origin, 0), () => this.prober.send(b, { event: 'use', action }, [origin]));
  }

  private barrier(b: Builder, { attrs }: Instr): null {
    const { executionScope = SCOPE.none, memoryModes = [] } = attrs;
    const scope = executionScope === SCOPE.workgroup ? 'work-group' : 'sub-group';
    const fences = memoryModes.map((mode) => SPACES[mode]!);
    const waits = executionScope >= SCOPE.subgroup;
    this.prober.send(b, waits ? { event: 'arrive', scope, fences } : { event: 'fence' });
    b.intrinsic('barrier', [], attrs);
    if (waits) this.prober.send(b, { event: 'pass', scope, fences });
    return null;
  }

  private access(b: Builder, access: Instr): Instr | undefined {
    const { info, srcs } = access;
    this.use(b, info.access === 'copy' ? srcs : [srcs[0]], 'used in an address');
    if (info.access === 'atomic') this.use(b, srcs.slice(1), 'given to an atomic');
    return this.accesses.probe(b, access);
  }

  private instrument(b: Builder, instr: Instr): Instr | null | undefined {
    const { op, srcs, attrs, info } = instr;
    const marked = markOf(instr);
    if (op === 'deref_var') return this.addressOf(b, attrs.variable!);
    if (op === 'load_kernel_input') return this.tagLocalArgument(b, instr);
    if (op === 'barrier') return this.barrier(b, instr);
    if (info.access && info.space === 'pointer') return this.access(b, instr);
    if (marked === 'declare') this.declare(b, attrs.variable!);
    else if (marked === 'enter') this.prober.calls.push(this.prober.positionOf(b));
    else if (marked === 'leave') this.prober.calls.pop();
    else if (marked === 'branch') this.use(b, srcs, 'branched on');
    else if (marked === 'unset') this.origins.set(instr, new Array(instr.components).fill(srcs[0]));
    else if (passesUnsetOn(instr)) this.origins.propagate(b, instr);
    else this.use(b, srcs, USES[op] ?? 'used');
    return op === 'debug_mark' ? null : undefined;
  }
}

function lowerValueMark(b: Builder, instr: Instr): Instr | undefined {
  const { op, srcs, attrs, bitSize, components } = instr;
  if (op !== 'debug_value') return undefined;
  if (markOf(instr) === 'library') return b.callForValue(attrs.callee!, srcs, bitSize, components);
  return b.vec(new Array(components).fill(b.int(0, bitSize)));
}

export function insertProbes({ shader, args, position }: TranslatedKernel): Probes {
  const variables = new VariableTable();
  flattenSource(shader, variables);
  const fn = shader.entry!;
  markBranches(fn, fn.body);
  return new Instrumenter(fn, args, position, variables).run();
}
