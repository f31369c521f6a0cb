/** The strings that `printf` names. The host reads them, from a segment of their own. */

import { segmentAddress } from '../../../backend/relocations.ts';
import { analyzeVariableAddresses, type VariableAddress } from '../../../middle/memory/variable-addresses.ts';
import type { Builder } from '../../../nir/builder.ts';
import type { Instr, Variable } from '../../../nir/instr.ts';
import type { NirFunction, Shader } from '../../../nir/shader.ts';
import { badInput } from '../../../support/errors.ts';

/** A literal that a pointer may be, with a character for each byte. */
export interface Literal {
  readonly variable: Variable;
  readonly offset: number;
  readonly text: string;
}

/** Larger constants are taken for tables of numbers. */
const MAX_TEXT_BYTES = 4096;

const textOf = ({ initializer }: Variable): string => Buffer.from(initializer!).toString('latin1');

const isText = ({ mode, initializer, pointers }: Variable): boolean =>
  mode === 'mem_constant' && initializer!.at(-1) === 0 && initializer!.length <= MAX_TEXT_BYTES && !pointers?.length;

function isFromArgument({ op, srcs }: Instr): boolean {
  return op === 'load_kernel_input' || ((op === 'deref_cast' || op === 'iadd') && isFromArgument(srcs[0]));
}

export class HostStrings {
  private readonly addresses: Map<Instr, VariableAddress>;
  private readonly variables: Variable[];
  private readonly offsets = new Map<string, number>();
  private size = 0;

  constructor(fn: NirFunction, shader: Shader) {
    this.addresses = analyzeVariableAddresses(fn);
    this.variables = shader.variables;
  }

  get bytes(): Uint8Array {
    return new Uint8Array(Buffer.from([...this.offsets.keys()].map((text) => `${text}\0`).join(''), 'latin1'));
  }

  addressOf(b: Builder, text: string): Instr {
    if (!this.offsets.has(text)) {
      this.offsets.set(text, this.size);
      this.size += text.length + 1;
    }
    return b.addOffset(segmentAddress(b, 'strings'), this.offsets.get(text)!);
  }

  /** The literals that a pointer is chosen from. Undefined if it may be anything else. */
  literalsAt(pointer: Instr): Literal[] | undefined {
    const literals: Literal[] = [];
    const choices = new Set([pointer]);
    for (const choice of choices) {
      const { variable, offset = 0, stride } = this.addresses.get(choice) ?? {};
      if (choice.op === 'phi' || choice.op === 'bcsel') {
        for (const src of choice.srcs) if (src.bitSize === 64) choices.add(src);
      } else if (variable?.mode === 'mem_constant' && stride === 0) {
        literals.push({ variable, offset, text: textOf(variable).slice(offset).split('\0')[0] });
      } else return undefined;
    }
    return literals;
  }

  /** The host's address for the text at `pointer`. The host follows it unchecked, so it always lies in the segment. */
  translate(b: Builder, pointer: Instr): Instr {
    if (isFromArgument(pointer)) throw badInput('printf: "%s" needs a string literal, and cannot print from a buffer');
    const literals = this.literalsAt(pointer);
    if (literals?.length === 1) return this.addressOf(b, literals[0].text);
    const base = this.addresses.get(pointer)?.variable;
    const candidates = literals?.map(({ variable }) => variable) ?? (base ? [base] : this.variables.filter(isText));
    return candidates.reduce(
      (otherwise, variable) => {
        const offset = b.alu('isub', pointer, b.addressOf(variable));
        const address = b.alu('iadd', this.addressOf(b, textOf(variable)), offset);
        return b.alu('bcsel', b.alu('ult', offset, variable.sizeBytes), address, otherwise);
      },
      this.addressOf(b, '(not a literal)'),
    );
  }
}
