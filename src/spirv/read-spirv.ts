import { checkLimit } from '../support/limits.ts';
import { INSTRUCTIONS, opName } from './grammar.ts';
import {
  formatVersion,
  HEADER_WORDS,
  instruction,
  invalidSpirv,
  moduleError,
  SPIRV_MAGIC,
  type SpirvInstruction,
  type SpirvModule,
  spirvVersion,
} from './module.ts';
import { OperandWalker } from './operand-walker.ts';

const [OLDEST_VERSION, NEWEST_VERSION] = [spirvVersion(1, 0), spirvVersion(1, 6)];

/** The specification's universal limit, which also bounds every table indexed by id. */
const MAX_BOUND = 4_194_303;

/**
 * Reads a binary of either byte order. In the result every instruction has the operands that the grammar asks for
 * and every id is defined once; whether types agree is left to the consumer. An opcode that the grammar lacks is
 * kept with all its words as operands, so that it fails only the code that reaches it.
 */
export function readSpirv(bytes: Uint8Array, file?: string): SpirvModule {
  const words = toWords(bytes, file);
  const [, version, generator, bound] = words;
  if (version < OLDEST_VERSION || version > NEWEST_VERSION || (version & 0xff) !== 0) {
    const known = `${formatVersion(OLDEST_VERSION)} to ${formatVersion(NEWEST_VERSION)}`;
    throw moduleError(file, `unsupported SPIR-V version ${formatVersion(version)}; ${known} are supported`);
  }
  if (bound > MAX_BOUND) throw invalidSpirv(file, `the id bound ${bound} is above ${MAX_BOUND}`);

  const module: SpirvModule = { version, generator, bound, instructions: [], file };
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    module.instructions.push(readInstruction(words, at, module));
  }
  checkIds(module);
  return module;
}

function toWords(bytes: Uint8Array, file: string | undefined): Uint32Array {
  checkLimit('spirvBytes', bytes.length, { file: file ?? '', line: 0, column: 0 });
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittleEndian = [true, false].find((order) => bytes.length >= 4 && view.getUint32(0, order) === SPIRV_MAGIC);
  if (isLittleEndian === undefined) throw moduleError(file, 'not a SPIR-V binary: the magic number is missing');
  if (bytes.length % 4 !== 0) throw invalidSpirv(file, `${bytes.length} bytes are not a whole number of words`);
  if (bytes.length < HEADER_WORDS * 4) throw invalidSpirv(file, 'the header is truncated');
  const words = new Uint32Array(bytes.length / 4);
  for (let i = 0; i < words.length; i++) words[i] = view.getUint32(i * 4, isLittleEndian);
  return words;
}

function readInstruction(words: Uint32Array, start: number, { file, bound }: SpirvModule): SpirvInstruction {
  const opcode = words[start] & 0xffff;
  const end = start + (words[start] >>> 16);
  const syntax = INSTRUCTIONS.get(opcode);
  let at = start + 1;
  const type = syntax?.hasType ? words[at++] : 0;
  const id = syntax?.hasResult ? words[at++] : 0;
  if (end < at || end > words.length) throw invalidSpirv(file, `${opName(opcode)} at byte ${start * 4} is truncated`);
  if ((syntax?.hasResult && (id === 0 || id >= bound)) || (syntax?.hasType && type === 0)) {
    throw invalidSpirv(file, `${opName(opcode)} at byte ${start * 4} has an id outside 1 to ${bound - 1}`);
  }
  const operands = new Array<number>(end - at);
  for (let i = 0; i < operands.length; i++) operands[i] = words[at + i];
  return instruction(opcode, type, id, operands);
}

function checkIds(module: SpirvModule): void {
  const walker = new OperandWalker(module);
  // An instruction that we cannot parse may define a result in either of its first two words.
  const unknown = module.instructions.filter(({ opcode }) => !INSTRUCTIONS.has(opcode));
  const perhapsDefined = new Set(unknown.flatMap(({ operands }) => operands.slice(0, 2)));
  const checkUse = ({ opcode }: SpirvInstruction, id: number): void => {
    if (walker.definitions[id] || (perhapsDefined.has(id) && id < module.bound)) return;
    throw invalidSpirv(module.file, `${opName(opcode)} uses %${id}, which is not defined`);
  };
  for (const each of module.instructions) {
    if (each.id && walker.definitions[each.id] !== each)
      throw invalidSpirv(module.file, `%${each.id} is defined twice`);
    if (each.type) checkUse(each, each.type);
    walker.walk(each, (kind, start) => {
      if (kind === 'id') checkUse(each, each.operands[start]);
    });
  }
}
