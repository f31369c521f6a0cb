import { enumName, INSTRUCTIONS, OPENCL_STD_INSTRUCTIONS, opName } from './grammar.ts';
import { formatVersion, type SpirvInstruction, type SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { OperandWalker, type VisitedKind } from './operand-walker.ts';
import { decodeString } from './strings.ts';

const RESULT_COLUMN = 10;

/** The module in the assembly syntax of SPIRV-Tools: a comment line, then a line for each instruction. */
export function printSpirv(module: SpirvModule): string {
  const walker = new OperandWalker(module);
  const lines = module.instructions.map((each) => printInstruction(each, walker));
  return `; SPIR-V ${formatVersion(module.version)}, id bound ${module.bound}\n${lines.join('\n')}\n`;
}

function printInstruction(instruction: SpirvInstruction, walker: OperandWalker): string {
  const { opcode, type, id, operands } = instruction;
  const parts = [(id ? `%${id} =` : '').padStart(RESULT_COLUMN), opName(opcode)];
  if (type) parts.push(`%${type}`);
  walker.walk(instruction, (kind, start, end) => {
    parts.push(printOperand(kind, operands.slice(start, end), instruction, walker));
  });
  return parts.join(' ');
}

function printOperand(kind: VisitedKind, words: number[], owner: SpirvInstruction, walker: OperandWalker): string {
  const [word] = words;
  switch (kind) {
    case 'id':
      return `%${word}`;
    case 'word':
    case 'opaque':
      return words.join(' ');
    case 'string':
      return `"${decodeString(words).replace(/["\\]/g, '\\$&')}"`;
    case 'number':
      return printNumber(words, walker.definitions[owner.type || walker.definitions[owner.operands[0]]!.type]!);
    case 'extended':
      return `${(walker.setOf(owner) === 'OpenCL.std' && OPENCL_STD_INSTRUCTIONS.get(word)?.name) || word}`;
    case 'opcode':
      return `${INSTRUCTIONS.get(word)?.name ?? word}`;
    default:
      return enumName(kind, word);
  }
}

function printNumber(words: number[], { opcode, operands: [width, isSigned] }: SpirvInstruction): string {
  const bits = words.reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);
  if (opcode === Op.TypeInt) return `${isSigned ? BigInt.asIntN(width, bits) : bits}`;
  const { buffer } = Uint32Array.from(words);
  const value = width === 32 ? new Float32Array(buffer)[0] : width === 64 ? new Float64Array(buffer)[0] : Number.NaN;
  // "!" marks a raw word, which is the only exact spelling of a NaN's payload.
  if (!Number.isFinite(value)) return words.map((word) => `!0x${word.toString(16)}`).join(' ');
  if (Object.is(value, -0)) return '-0';
  return `${width === 32 ? Number(value.toPrecision(9)) : value}`;
}
