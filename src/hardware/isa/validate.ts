/** Refuses code that breaks a rule of the hardware. What cannot be encoded at all is left to `encode`. */

import { InternalError } from '../../support/errors.ts';
import { parseMessage, responseLength, src0Length, src1Length } from '../messages/descriptors.ts';
import { messageSizes, usesLsc } from '../messages/sizes.ts';
import type { Target } from '../targets.ts';
import { formatInstruction } from './disassemble.ts';
import { type Broken, findMissingWorkaround } from './errata-rules.ts';
import { type Instruction, sourceCount } from './instruction.ts';
import { brokenMatrixRule } from './matrix.ts';
import { type Format, OPCODES } from './opcodes.ts';
import { isNull, type Operand } from './operand.ts';
import { isOutOfOrder, needsToken } from './pipes.ts';
import { REGION_RULES, type Rule } from './region-rules.ts';
import { TYPE_RULES } from './type-rules.ts';

/** The last message comes from one of this many registers, at the top of the file. */
const EOT_GRFS = 16;

const control: Rule = (inst, target) => {
  const { opcode, execSize, channelOffset, flag, predicate, condition, swsb } = inst;
  if (inst.srcs.length !== sourceCount(inst) && opcode !== 'sync')
    return `${opcode} takes ${sourceCount(inst)} sources`;
  if (channelOffset % execSize !== 0) return 'the channel offset must be a multiple of the execution size';
  const usesFlag = predicate !== 'none' || (condition !== 'none' && opcode !== 'sel' && opcode !== 'csel');
  if (usesFlag && (flag & 1) * 16 + channelOffset + execSize > 32) return 'the channels run past the flag register';
  if (swsb.distance > 0 && swsb.mode === 'none' && swsb.pipe !== 'inferred' && !target.hasSplitPipes) {
    return `${target.platform} cannot name a pipe`;
  }
  if (swsb.token >= target.tokenCount) return `${target.platform} has ${target.tokenCount} tokens`;
  if (!isOutOfOrder(inst, target)) return swsb.mode === 'set' ? 'only sends and math take a token' : undefined;
  return swsb.mode === 'set' || !needsToken(inst, target) ? undefined : `${opcode} needs a token`;
};

function holds(operand: Operand, grfs: number, grfCount: number): boolean {
  return operand.file === 'grf' ? operand.reg + grfs <= grfCount : isNull(operand) && grfs === 0;
}

const message: Rule = (inst, target) => {
  const { dst, srcs, execSize } = inst;
  const { grfCount } = target;
  const send = inst.send!;
  const parsed = parseMessage(inst, target);
  if (!parsed) return `${target.platform} has no such SIMD${execSize} message`;
  const { headerGrfs, addressGrfs, dataGrfs, responseGrfs } = messageSizes(parsed, execSize, target);
  const first = src0Length(send);
  const second = headerGrfs + addressGrfs + dataGrfs - first;
  const knowsSecond = send.exDescriptorDword < 0 || send.exBso;
  if (first === 0 || second < 0 || (knowsSecond && src1Length(send.exDescriptor) !== second)) {
    return `the message takes a payload of ${first + second} registers`;
  }
  if (usesLsc(parsed, target) && addressGrfs > 0 && first !== addressGrfs)
    return 'the first source must hold just the addresses';
  if (responseLength(send) !== responseGrfs) return `the message returns ${responseGrfs} registers`;
  if (!holds(dst, responseGrfs, grfCount) || !holds(srcs[0], first, grfCount) || !holds(srcs[1], second, grfCount)) {
    return 'the payload and the response must lie inside the general registers';
  }
  if (second > 0 && srcs[0].reg < srcs[1].reg + second && srcs[1].reg < srcs[0].reg + first) {
    return 'the two sources of a send cannot overlap';
  }
  if (responseGrfs > 0 && dst.reg + responseGrfs === grfCount && srcs[0].reg + first > dst.reg) {
    return 'a response that reaches the last register cannot overlap the payload';
  }
  if (send.exBso && !target.port.hasExBso) return `${target.platform} has no ExBSO`;
  if (send.endOfThread !== (parsed.kind === 'end')) return 'EOT belongs on the message that ends the thread';
  if (send.endOfThread && srcs[0].reg < grfCount - EOT_GRFS)
    return `the last message must come from g${grfCount - EOT_GRFS} or above`;
  if (send.endOfThread && target.errata.endWaitsForPrevious && inst.swsb.distance !== 1) {
    return 'the last message must wait for the instruction before it';
  }
};

const ALU_RULES = [control, ...TYPE_RULES, ...REGION_RULES];
const RULES: Record<Format, Rule[]> = {
  basic: ALU_RULES,
  ternary: ALU_RULES,
  matrix: [control, brokenMatrixRule],
  send: [control, message],
  branch: [control],
  return: [control],
  sync: [control],
  nop: [control],
};

function checkTargets(instructions: readonly Instruction[], index: number): string | undefined {
  const { opcode, jip, uip } = instructions[index];
  const { format, arity } = OPCODES[opcode];
  if (format !== 'branch') return undefined;
  if (!instructions[jip] || (arity === 2 && !instructions[uip])) return 'a branch must go to an instruction';
  if (opcode === 'jmpi' || opcode === 'goto' || opcode === 'call') return undefined;
  if (opcode === 'while' ? jip > index : jip <= index) return `${opcode} jumps the wrong way`;
  if (arity === 2 && uip < jip) return 'JIP cannot lie beyond UIP';
  const closer =
    opcode === 'if' || opcode === 'else' ? 'endif' : opcode === 'break' || opcode === 'cont' ? 'while' : '';
  if (closer && instructions[uip].opcode !== closer) return `the UIP of ${opcode} must be its ${closer}`;
  if (opcode === 'if' && jip !== uip && instructions[jip - 1].opcode !== 'else')
    return 'the JIP of if must follow its else';
}

/** Wa_14015360517, on every target. A thread always starts with lane 0. */
function checkFirst({ noMask, channelOffset, predicate }: Instruction): string | undefined {
  const isSureToRun = predicate === 'none' && (noMask || channelOffset === 0);
  return isSureToRun ? undefined : 'the first instruction must have an enabled channel';
}

/** The first rule that the instruction at `index` breaks. */
export function brokenRule(instructions: readonly Instruction[], index: number, target: Target): string | undefined {
  const inst = instructions[index];
  for (const rule of RULES[OPCODES[inst.opcode].format]) {
    const broken = rule(inst, target);
    if (broken) return broken;
  }
  return checkTargets(instructions, index);
}

function illegal(instructions: readonly Instruction[], [index, rule]: Broken, target: Target): InternalError {
  return new InternalError(`illegal instruction ${index} (${formatInstruction(instructions[index], target)}): ${rule}`);
}

/** Throws an `InternalError` that names the first illegal instruction and the rule. */
export function validateInstructions(instructions: readonly Instruction[], target: Target): void {
  for (let i = 0; i < instructions.length; i++) {
    const broken = brokenRule(instructions, i, target) ?? (i === 0 ? checkFirst(instructions[0]) : undefined);
    if (broken) throw illegal(instructions, [i, broken], target);
  }
}

/** The same for a whole program of ours, which must also have every workaround. */
export function validateProgram(instructions: readonly Instruction[], target: Target): void {
  validateInstructions(instructions, target);
  const missing = findMissingWorkaround(instructions, target);
  if (missing) throw illegal(instructions, missing, target);
}
