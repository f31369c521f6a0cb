import { annotationsByTarget, expandDecorationGroups, isAnnotation, isMemberAnnotation } from './decorations.ts';
import type { SpirvInstruction, SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { decodeString } from './strings.ts';

const GROUP_OPCODES: number[] = [Op.DecorationGroup, Op.GroupDecorate, Op.GroupMemberDecorate];

const isName = ({ opcode }: SpirvInstruction): boolean => opcode === Op.Name || opcode === Op.MemberName;

/** The names and decorations of a module's ids, and of the members of its structs. */
export class Annotations {
  private readonly byTarget: Map<number, SpirvInstruction[]>;

  constructor({ instructions }: SpirvModule) {
    const all = instructions.filter((each) => isAnnotation(each) || GROUP_OPCODES.includes(each.opcode));
    this.byTarget = annotationsByTarget(expandDecorationGroups(all));
  }

  nameOf(id: number, member?: number): string | undefined {
    const [name] = this.operandsOf(id, member, true);
    return name && decodeString(name);
  }

  /** Each as its kind, followed by its operands. */
  decorationsOf(id: number, member?: number): number[][] {
    return this.operandsOf(id, member, false);
  }

  /** For a decoration that an id can have several times. */
  hasDecoration(id: number, kind: number, value: number): boolean {
    return this.decorationsOf(id).some(([each, operand]) => each === kind && operand === value);
  }

  private operandsOf(id: number, member: number | undefined, ofNames: boolean): number[][] {
    return (this.byTarget.get(id) ?? [])
      .filter(
        (each) => isName(each) === ofNames && (isMemberAnnotation(each) ? each.operands[1] : undefined) === member,
      )
      .map(({ operands }) => operands.slice(member === undefined ? 1 : 2));
  }
}
