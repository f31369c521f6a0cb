import type { Instr, Variable } from '../../../nir/instr.ts';
import {
  type Block,
  type CfList,
  type CfNode,
  lastBlock,
  type NirFunction,
  type Param,
  type Shader,
} from '../../../nir/shader.ts';
import { breaksOf, forEachInstr, forEachNode } from '../../../nir/walk.ts';
import { badInput } from '../../../support/errors.ts';
import { BlobWriter } from './blob.ts';
import {
  FUNCTION_FLAG,
  INFO_FLAG,
  INSTR,
  JUMP_BREAK,
  MAX_OBJECTS,
  NODE,
  packValue,
  SHADER_INFO,
  STAGE_KERNEL,
  STRING_FLAG,
} from './format.ts';
import { InstrWriter, type WriteContext } from './instr-writer.ts';
import { writeVariable } from './variables.ts';

/** A kernel or a library as Mesa 24.1's `nir_deserialize` reads it. */
export function serializeNir(shader: Shader): Uint8Array {
  const blob = new BlobWriter();
  const context: WriteContext = { blob, argsSize: shader.info.argsSize, objects: new Map(), objectCount: 0 };
  const objectCountOffset = blob.uint(0);
  blob.uint(STRING_FLAG.name);
  blob.string(shader.name);
  writeInfo(blob, shader);
  writeVariables(context, shader.variables);
  const [inputs, outputs, transformFeedbackBytes] = [0, 0, 0];
  for (const size of [inputs, shader.info.argsSize, outputs, shader.info.scratchSize]) blob.uint(size);

  writeSignatures(context, shader);
  for (const fn of shader.functions.values()) new BodyWriter(context, fn).write();

  blob.uint(shader.constantData.length);
  blob.raw(shader.constantData);
  blob.uint(transformFeedbackBytes);
  if (context.objectCount > MAX_OBJECTS) {
    throw badInput(
      `"${shader.name}" has ${context.objectCount} values and blocks, and Mesa's NIR format holds ${MAX_OBJECTS}`,
    );
  }
  blob.patch(objectCountOffset, context.objectCount);
  return blob.finish();
}

function writeInfo(blob: BlobWriter, { info, entry }: Shader): void {
  const start = blob.reserve(SHADER_INFO.bytes);
  blob.patch(start + SHADER_INFO.stage, STAGE_KERNEL, 1);
  blob.patch(start + SHADER_INFO.sharedSize, info.sharedSize);
  for (const [i, size] of info.workgroupSize.entries()) blob.patch(start + SHADER_INFO.workgroupSize + 2 * i, size, 2);
  blob.patch(start + SHADER_INFO.subgroupSize, info.subgroupSize, 1);
  if (entry && info.workgroupSize[0] === 0) blob.patch(start + SHADER_INFO.flags, INFO_FLAG.variableWorkgroupSize, 1);
  blob.patch(start + SHADER_INFO.pointerBits, 64);
}

function writeVariables(context: WriteContext, variables: Variable[]): void {
  context.blob.uint(variables.length);
  for (const variable of variables) {
    context.objects.set(variable, context.objectCount++);
    writeVariable(context.blob, variable);
  }
}

/** A callee that the shader lacks is declared without a body, for Mesa to link. */
function writeSignatures(context: WriteContext, { functions, entry }: Shader): void {
  const { blob } = context;
  const signatures = new Map<string, readonly Param[]>([...functions].map(([name, { params }]) => [name, params]));
  for (const fn of functions.values()) {
    forEachInstr(fn.body, ({ op, attrs, srcs }) => {
      if (op === 'call' && !signatures.has(attrs.callee!)) signatures.set(attrs.callee!, srcs);
    });
  }
  blob.uint(signatures.size);
  for (const [name, params] of signatures) {
    context.objects.set(name, context.objectCount++);
    blob.uint(
      FUNCTION_FLAG.hasName |
        (functions.has(name) ? FUNCTION_FLAG.hasBody : 0) |
        (name === entry?.name ? FUNCTION_FLAG.entry : 0),
    );
    blob.string(name);
    blob.reserve(8, 4); // GLSL subroutines: an index, and a count of types.
    blob.uint(params.length);
    for (const { components, bitSize } of params) blob.uint(components | (bitSize << 8));
  }
}

class BodyWriter {
  private readonly context: WriteContext;
  private readonly blob: BlobWriter;
  private readonly fn: NirFunction;
  private readonly instrs: InstrWriter;
  private readonly blockNumbers = new Map<Block, number>();
  /** A back edge's value and block have no number yet when its phi is written. */
  private readonly phiSrcs: { offset: number; value: Instr; predecessor: Block }[] = [];

  constructor(context: WriteContext, fn: NirFunction) {
    this.context = context;
    this.blob = context.blob;
    this.fn = fn;
    this.instrs = new InstrWriter(context, fn);
  }

  write(): void {
    const [isStructured, hasPreamble] = [1, 0];
    this.blob.uint(isStructured, 1);
    this.blob.uint(hasPreamble, 1);
    writeVariables(this.context, this.fn.locals);
    this.list(this.fn.body, []);
    for (const { offset, value, predecessor } of this.phiSrcs) {
      this.blob.patch(offset, this.instrs.numbers[value.id]);
      this.blob.patch(offset + 4, this.blockNumbers.get(predecessor)!);
    }
  }

  /** `entries` are the predecessors of the list's first block, if it can have phis. */
  private list(list: CfList, entries: Block[]): void {
    const { blob } = this;
    blob.uint(list.length);
    for (const [i, node] of list.entries()) {
      blob.uint(NODE[node.kind]);
      if (node.kind === 'block') {
        this.block(node, i > 0 && node.phis.length > 0 ? exitsOf(list[i - 1]) : entries);
      } else if (node.kind === 'if') {
        this.instrs.src(node.condition);
        blob.reserve(1); // No flattening hint.
        this.list(node.thenList, []);
        this.list(node.elseList, []);
      } else {
        blob.reserve(3); // No unrolling hint, divergence or continue construct.
        this.list(node.body, [list[i - 1] as Block, lastBlock(node.body)]);
      }
    }
  }

  private block(block: Block, predecessors: Block[]): void {
    const { blob, instrs } = this;
    this.blockNumbers.set(block, this.context.objectCount++);
    blob.reserve(1); // Divergence is for the reader to analyse.
    const countOffset = blob.uint(0);
    instrs.startBlock();
    if (block === this.fn.body[0]) for (const constant of floatingValues(this.fn)) instrs.write(constant);
    for (const phi of block.phis) {
      instrs.header(INSTR.phi | (phi.srcs.length << 4) | packValue(phi.bitSize, 1));
      instrs.define(phi);
      for (const [i, value] of phi.srcs.entries())
        this.phiSrcs.push({ offset: blob.reserve(8), value, predecessor: predecessors[i] });
    }
    for (const instr of block.instrs) instrs.write(instr);
    if (block.breaks) instrs.header(INSTR.jump | (JUMP_BREAK << 4));
    blob.patch(countOffset, instrs.count);
  }
}

/** The predecessors of the block after an if or a loop, in the order of its phis' sources. */
export function exitsOf(node: CfNode): Block[] {
  if (node.kind === 'if') return [lastBlock(node.thenList), lastBlock(node.elseList)];
  return node.kind === 'loop' ? breaksOf(node) : [];
}

/** The constants and undefs in use. Mesa's stand in a block, so ours all go at the top of the first. */
function floatingValues(fn: NirFunction): Set<Instr> {
  const values = new Set<Instr>();
  const collect = ({ srcs }: Instr): void => {
    for (let i = 0; i < srcs.length; i++) if (srcs[i].isFloating) values.add(srcs[i]);
  };
  forEachNode(fn.body, (node) => {
    if (node.kind === 'if' && node.condition.isFloating) values.add(node.condition);
    if (node.kind !== 'block') return;
    node.phis.forEach(collect);
    node.instrs.forEach(collect);
  });
  return values;
}
