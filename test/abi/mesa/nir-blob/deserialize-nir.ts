import {
  FUNCTION_FLAG,
  INFO_FLAG,
  INSTR,
  NODE,
  SHADER_INFO,
  STAGE_KERNEL,
  STRING_FLAG,
} from '../../../../src/abi/mesa/nir-blob/format.ts';
import { exitsOf } from '../../../../src/abi/mesa/nir-blob/serialize-nir.ts';
import { Builder } from '../../../../src/nir/builder.ts';
import type { Instr, Variable } from '../../../../src/nir/instr.ts';
import { type Block, type CfList, If, Loop, lastBlock, NirFunction, Shader } from '../../../../src/nir/shader.ts';
import { validateNir } from '../../../../src/nir/validate.ts';
import { InternalError, unsupported } from '../../../../src/support/errors.ts';
import { checkLimit } from '../../../../src/support/limits.ts';
import { BlobReader, invalidBlob } from './blob-reader.ts';
import { type BlobObject, InstrReader, unpackValue } from './instr-reader.ts';
import { readVariable } from './read-variable.ts';

/**
 * Reads a Mesa 24.1 blob: ours, or one of Mesa's own that keeps to the opcodes and the control flow of our NIR.
 * The result is validated.
 */
export function deserializeNir(bytes: Uint8Array): Shader {
  const blob = new BlobReader(bytes);
  const objects: BlobObject[] = [];
  const objectCount = blob.uint();
  const strings = blob.uint();
  const shader = new Shader(strings & STRING_FLAG.name ? blob.string() : '');
  if (strings & STRING_FLAG.label) blob.string();
  const info = blob.struct(SHADER_INFO.bytes);
  if (info.getUint8(SHADER_INFO.stage) !== STAGE_KERNEL) throw invalidBlob('it holds no kernel or library');
  if (info.getUint8(SHADER_INFO.flags) & INFO_FLAG.usesPrintf) throw unsupported('printf');
  shader.variables = readVariables(blob, objects);
  const [_inputs, argsSize, _outputs, scratchSize] = [blob.uint(), blob.uint(), blob.uint(), blob.uint()];
  const size = (axis: number): number => info.getUint16(SHADER_INFO.workgroupSize + 2 * axis, true);
  shader.info = {
    ...shader.info,
    workgroupSize: [size(0), size(1), size(2)],
    subgroupSize: info.getUint8(SHADER_INFO.subgroupSize),
    sharedSize: info.getUint32(SHADER_INFO.sharedSize, true),
    argsSize,
    scratchSize,
  };

  blob.list(() => objects.push(readSignature(blob, shader)));
  for (const fn of shader.functions.values()) new BodyReader(blob, objects, fn).read();

  shader.constantData = blob.raw(blob.uint()).slice();
  const transformFeedbackBytes = blob.uint();
  if (transformFeedbackBytes !== 0 || !blob.isAtEnd || objects.length !== objectCount) {
    throw invalidBlob('its length does not match its content');
  }
  validate(shader);
  return shader;
}

/** Here a broken invariant is the input's fault. */
function validate(shader: Shader): void {
  try {
    validateNir(shader, 'reading');
  } catch (error) {
    throw error instanceof InternalError ? invalidBlob(error.message.replace('internal error: ', '')) : error;
  }
}

function readVariables(blob: BlobReader, objects: BlobObject[]): Variable[] {
  const variables = blob.list(() => readVariable(blob));
  for (const variable of variables) objects.push(variable);
  return variables;
}

function readSignature(blob: BlobReader, shader: Shader): NirFunction {
  const flags = blob.uint();
  const name = flags & FUNCTION_FLAG.hasName ? blob.string() : '';
  const [_subroutineIndex, subroutineTypes] = [blob.uint(), blob.uint()];
  if (subroutineTypes !== 0 || shader.functions.has(name)) throw invalidBlob(`"${name}" is repeated, or a subroutine`);
  const params = blob.list(() => blob.uint()).map((word) => ({ components: word & 0xff, bitSize: (word >> 8) & 0xff }));
  const fn = new NirFunction(name, params);
  if (flags & FUNCTION_FLAG.hasBody) {
    shader.addFunction(fn);
    if (flags & FUNCTION_FLAG.entry) shader.entry = fn;
  }
  return fn;
}

class BodyReader {
  private readonly blob: BlobReader;
  private readonly objects: BlobObject[];
  private readonly b: Builder;
  private readonly instrs: InstrReader;
  /** Mesa pairs each source of a phi with a block, in any order, and may define both later. */
  private readonly phis: { phi: Instr; pairs: number[][]; predecessors: () => Block[] }[] = [];

  constructor(blob: BlobReader, objects: BlobObject[], fn: NirFunction) {
    this.blob = blob;
    this.objects = objects;
    this.b = new Builder(fn);
    this.instrs = new InstrReader(blob, objects, this.b);
  }

  read(): void {
    const { blob, objects, b } = this;
    const [isStructured, hasPreamble] = blob.raw(2);
    if (!isStructured || hasPreamble) throw unsupported('a serialized function with gotos or a preamble');
    b.fn.locals = readVariables(blob, objects);
    this.list(b.fn.body, () => [], 0);
    for (const { phi, pairs, predecessors } of this.phis) {
      const numbers = predecessors().map((block) => pairs.find(([, number]) => objects[number] === block)?.[0]);
      if (numbers.includes(undefined)) throw invalidBlob('a phi lacks a source');
      phi.srcs = numbers.map((number) => this.instrs.value(number!));
    }
  }

  private list(list: CfList, entries: () => Block[], depth: number): void {
    const { blob, b } = this;
    checkLimit('nestingDepth', depth);
    const length = blob.uint();
    if (length % 2 === 0) throw invalidBlob('a list does not end in a block');
    for (let i = 0; i < length; i++) {
      b.list = list;
      const type = blob.uint();
      if (i % 2 === 0 && type === NODE.block) {
        this.block(i === 0 ? entries : () => exitsOf(list[i - 1]));
      } else if (i % 2 === 1 && type === NODE.if) {
        const node = b.append(new If(this.instrs.src()));
        blob.raw(1);
        this.list(node.thenList, () => [], depth + 1);
        this.list(node.elseList, () => [], depth + 1);
      } else if (i % 2 === 1 && type === NODE.loop) {
        const [_hint, _isDivergent, hasContinueConstruct] = blob.raw(3);
        if (hasContinueConstruct) throw unsupported('a serialized continue construct');
        const { body } = b.append(new Loop());
        this.list(body, () => [list[i - 1] as Block, lastBlock(body)], depth + 1);
      } else throw invalidBlob('blocks do not alternate with ifs and loops');
    }
  }

  private block(predecessors: () => Block[]): void {
    const { blob, b } = this;
    this.objects.push(b.block);
    blob.raw(1);
    for (let left = blob.uint(); left > 0; ) {
      const header = blob.uint();
      if (b.block.breaks) throw invalidBlob('an instruction follows a break');
      if ((header & 15) === INSTR.phi) this.phi(header, predecessors);
      left -= (header & 15) === INSTR.phi ? 1 : this.instrs.read(header);
    }
  }

  private phi(header: number, predecessors: () => Block[]): void {
    const [bitSize, components] = unpackValue(header);
    if (components !== 1) throw unsupported('a serialized vector phi');
    const phi = this.b.emit('phi', [], bitSize);
    const pairs = Array.from({ length: (header >>> 4) & 0xfffff }, () => [this.blob.uint(), this.blob.uint()]);
    this.objects.push(phi);
    this.phis.push({ phi, pairs, predecessors });
  }
}
