import type { AddressSpace, KernelArg } from '../../kernel/kernel.ts';
import { type ProbedVariable, VARIABLE_TAG } from '../../kernel/probes.ts';
import type { MemoryMode, Variable } from '../../nir/instr.ts';
import { type SourcePosition, unsupported } from '../../support/errors.ts';

export const SPACES: Record<MemoryMode, AddressSpace | undefined> = {
  function_temp: 'private',
  mem_shared: 'local',
  mem_constant: 'constant',
  mem_global: 'global',
  mem_generic: undefined,
};

/** What clang and the translation to NIR call variables of their own. */
const MADE_UP_NAME = /^(\.|__const\.|(variable\d+|return_tmp|by_value)$)/;

/** Clang calls a function's `local` or `static` variable `function.name`, and adds a number to tell two apart. */
function sourceName({ name }: Variable, declared: SourcePosition | undefined): string {
  return !declared && MADE_UP_NAME.test(name) ? '' : name.replace(/\.\d+$/, '').replace(/.*\./, '');
}

/** Numbers the variables of a checked build. The inlined copies of a variable share its number. */
export class VariableTable {
  readonly entries: ProbedVariable[] = [];
  private readonly numbers = new Map<Variable, number>();

  /** `declared` counts only the first time. */
  numberOf(variable: Variable, declared?: SourcePosition): number {
    const { mode, sizeBytes } = variable;
    const number =
      this.numbers.get(variable) ??
      this.add({ name: sourceName(variable, declared), space: SPACES[mode]!, sizeBytes, declared });
    this.numbers.set(variable, number);
    return number;
  }

  addCopy(copy: Variable, number: number): void {
    this.numbers.set(copy, number);
  }

  addLocalArgument({ name }: KernelArg, argument: number): number {
    return this.add({ name, space: 'local', sizeBytes: 0, argument });
  }

  private add(entry: ProbedVariable): number {
    const most = 2 ** VARIABLE_TAG.bits - 1;
    if (this.entries.length === most) throw unsupported(`debug for a kernel with more than ${most} variables`);
    return this.entries.push(entry);
  }
}
