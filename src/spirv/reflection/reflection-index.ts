import { Annotations } from '../annotations.ts';
import { MemoryModel } from '../enums.ts';
import { invalidSpirv, type SpirvInstruction, type SpirvModule } from '../module.ts';
import { Op } from '../op.ts';
import { OperandWalker } from '../operand-walker.ts';
import { reachableIds } from '../reachable-ids.ts';
import type { TypeContext } from '../type-name.ts';

/** The first operand of each decoration by Decoration; 0 where it has none. */
export type Decorations = ReadonlyMap<number, number>;

/** Answers the questions that reflection asks of a module. */
export class ReflectionIndex implements TypeContext {
  readonly module: SpirvModule;
  readonly isOpenCL: boolean;
  readonly globalVariables: SpirvInstruction[] = [];
  readonly annotations: Annotations;
  private readonly walker: OperandWalker;
  private readonly bodies = new Map<number, SpirvInstruction[]>();
  private readonly uses = new Map<number, Set<number>>();

  constructor(module: SpirvModule) {
    this.module = module;
    this.isOpenCL = this.all(Op.MemoryModel)[0]?.operands[1] === MemoryModel.OpenCL;
    this.walker = new OperandWalker(module);
    this.annotations = new Annotations(module);
    let body: SpirvInstruction[] | undefined;
    for (const each of module.instructions) {
      if (each.opcode === Op.Function) {
        body = [];
        this.bodies.set(each.id, body);
      }
      if (body) body.push(each);
      else if (each.opcode === Op.Variable) this.globalVariables.push(each);
    }
  }

  all(opcode: number): SpirvInstruction[] {
    return this.module.instructions.filter((each) => each.opcode === opcode);
  }

  definition(id: number): SpirvInstruction | undefined {
    return this.walker.definitions[id];
  }

  /** The type that a variable holds. */
  valueTypeOf(variable: SpirvInstruction): number {
    const pointer = this.definition(variable.type);
    if (pointer?.opcode !== Op.TypePointer) throw invalidSpirv(this.module.file, `%${variable.id} is not a pointer`);
    return pointer.operands[1];
  }

  nameOf(id: number, member?: number): string | undefined {
    return this.annotations.nameOf(id, member) || undefined;
  }

  decorationsOf(id: number, member?: number): Decorations {
    return new Map(this.annotations.decorationsOf(id, member).map(([kind, operand = 0]) => [kind, operand]));
  }

  parametersOf(functionId: number): SpirvInstruction[] {
    return this.bodies.get(functionId)?.filter(({ opcode }) => opcode === Op.FunctionParameter) ?? [];
  }

  /** Every id that a function or its callees mention. */
  usedBy(functionId: number): Set<number> {
    return reachableIds(functionId, (id) => (this.bodies.has(id) ? this.directUses(id) : []));
  }

  private directUses(functionId: number): Set<number> {
    if (!this.uses.has(functionId)) {
      const ids = new Set<number>();
      for (const each of this.bodies.get(functionId)!) {
        this.walker.walk(each, (kind, start) => kind === 'id' && ids.add(each.operands[start]));
      }
      this.uses.set(functionId, ids);
    }
    return this.uses.get(functionId)!;
  }
}
