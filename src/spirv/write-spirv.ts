import { unsupported } from '../support/errors.ts';
import { opName } from './grammar.ts';
import { HEADER_WORDS, SPIRV_MAGIC, type SpirvInstruction, type SpirvModule } from './module.ts';

/** The word count shares an instruction's first word with the opcode. */
const MAX_INSTRUCTION_WORDS = 0xffff;

function wordCount({ type, id, operands }: SpirvInstruction): number {
  return 1 + (type ? 1 : 0) + (id ? 1 : 0) + operands.length;
}

export function writeSpirv({ version, generator, bound, instructions }: SpirvModule): Uint8Array {
  const words = new Uint32Array(instructions.reduce((sum, each) => sum + wordCount(each), HEADER_WORDS));
  words.set([SPIRV_MAGIC, version, generator, bound]);
  let at = HEADER_WORDS;
  for (const each of instructions) {
    const count = wordCount(each);
    if (count > MAX_INSTRUCTION_WORDS) {
      throw unsupported(`an ${opName(each.opcode)} of ${count} words, as SPIR-V allows ${MAX_INSTRUCTION_WORDS}`);
    }
    words[at++] = (count << 16) | each.opcode;
    if (each.type) words[at++] = each.type;
    if (each.id) words[at++] = each.id;
    for (const operand of each.operands) words[at++] = operand;
  }
  return new Uint8Array(words.buffer);
}
