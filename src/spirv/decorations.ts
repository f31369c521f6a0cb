import { instruction, type SpirvInstruction } from './module.ts';
import { Op } from './op.ts';

export function isMemberAnnotation({ opcode }: SpirvInstruction): boolean {
  return opcode === Op.MemberDecorate || opcode === Op.MemberDecorateString || opcode === Op.MemberName;
}

/** Whether an instruction names or decorates the id in its first operand. */
export function isAnnotation(each: SpirvInstruction): boolean {
  const { opcode } = each;
  if (opcode === Op.Name || isMemberAnnotation(each)) return true;
  return opcode === Op.Decorate || opcode === Op.DecorateId || opcode === Op.DecorateString;
}

/** Names and decorations by the id that they are about. */
export function annotationsByTarget<T extends SpirvInstruction>(instructions: readonly T[]): Map<number, T[]> {
  const byTarget = new Map<number, T[]>();
  for (const each of instructions) {
    if (!isAnnotation(each)) continue;
    const [target] = each.operands;
    if (!byTarget.get(target)?.push(each)) byTarget.set(target, [each]);
  }
  return byTarget;
}

/** The same instructions, with each decoration of a group copied to the group's targets and the groups gone. */
export function expandDecorationGroups(instructions: SpirvInstruction[]): SpirvInstruction[] {
  const groups = new Set(instructions.filter(({ opcode }) => opcode === Op.DecorationGroup).map(({ id }) => id));
  const byTarget = annotationsByTarget(instructions);
  const copies = (group: number, target: number[]): SpirvInstruction[] =>
    (groups.has(group) ? (byTarget.get(group) ?? []) : [])
      .filter((each) => each.opcode !== Op.Name && !isMemberAnnotation(each))
      .map(({ opcode, operands }) => {
        const onMember = opcode === Op.DecorateString ? Op.MemberDecorateString : Op.MemberDecorate;
        return instruction(target.length === 1 ? opcode : onMember, 0, 0, [...target, ...operands.slice(1)]);
      });

  return instructions.flatMap((each) => {
    if (each.opcode !== Op.GroupDecorate && each.opcode !== Op.GroupMemberDecorate) {
      return groups.has(isAnnotation(each) ? each.operands[0] : each.id) ? [] : each;
    }
    const [group, ...targets] = each.operands;
    const step = each.opcode === Op.GroupDecorate ? 1 : 2;
    return targets.flatMap((_, i) => (i % step === 0 ? copies(group, targets.slice(i, i + step)) : []));
  });
}
