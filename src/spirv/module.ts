import { badInput, type CompileError } from '../support/errors.ts';

/** One instruction. Ids are never 0, so 0 stands for a result or a result type that the opcode does not have. */
export interface SpirvInstruction {
  opcode: number;
  type: number;
  id: number;
  /** The words after the result id, unsigned. Strings and 64-bit literals (low word first) take several. */
  operands: number[];
}

export interface SpirvModule {
  /** The header's word: 0x00010400 is 1.4. */
  version: number;
  generator: number;
  /** One more than the largest id. */
  bound: number;
  /** In the order of the binary. */
  instructions: SpirvInstruction[];
  /** Where the module came from, for messages. */
  file?: string;
}

export const SPIRV_MAGIC = 0x07230203;
export const HEADER_WORDS = 5;

export function spirvVersion(major: number, minor: number): number {
  return (major << 16) | (minor << 8);
}

export function formatVersion(version: number): string {
  return `${version >>> 16}.${(version >>> 8) & 0xff}`;
}

export function instruction(opcode: number, type: number, id: number, operands: number[] = []): SpirvInstruction {
  return { opcode, type, id, operands };
}

/** The instruction that defines each id, indexed by id. */
export function definitionsOf(module: SpirvModule): (SpirvInstruction | undefined)[] {
  const definitions = new Array<SpirvInstruction | undefined>(module.bound);
  for (const each of module.instructions) if (each.id) definitions[each.id] = each;
  return definitions;
}

/** An error about a module as a whole, which has a file at most and no line. */
export function moduleError(file: string | undefined, message: string): CompileError {
  return badInput(message, { file: file ?? '', line: 0, column: 0 });
}

export function invalidSpirv(file: string | undefined, reason: string): CompileError {
  return moduleError(file, `invalid SPIR-V: ${reason}`);
}
