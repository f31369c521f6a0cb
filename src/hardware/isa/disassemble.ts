/** Prints instructions in the assembly syntax of Mesa's `intel_clc` headers. */

import { halfToNumber } from '../../support/float16.ts';
import { parseMessage, responseLength, src0Length, src1Length } from '../messages/descriptors.ts';
import { type Message, SFID } from '../messages/message.ts';
import type { Target } from '../targets.ts';
import type { Program } from './decode.ts';
import type { Instruction } from './instruction.ts';
import { SYSTOLIC_DEPTH } from './matrix.ts';
import { MATH, OPCODES, SYNC } from './opcodes.ts';
import { ARF, type Operand, TYPE_BYTES, VXH } from './operand.ts';
import type { Swsb } from './swsb.ts';

const namesOf = (table: Record<string, number>): Record<number, string> =>
  Object.fromEntries(Object.entries(table).map(([name, value]) => [value, name]));

const FUNCTION_NAMES: Partial<Record<string, Record<number, string>>> = { math: namesOf(MATH), sync: namesOf(SYNC) };
const ARF_NAMES = namesOf({
  a: ARF.address,
  acc: ARF.acc,
  f: ARF.flag,
  mask: ARF.mask,
  sr: ARF.state,
  cr: ARF.control,
  msg: ARF.message,
  tm: ARF.timestamp,
});
const SFID_NAMES = namesOf({
  sampler: SFID.sampler,
  gateway: SFID.gateway,
  thread_spawner: SFID.threadSpawner,
  data: SFID.dataPort0,
  'dp data 1': SFID.dataPort1,
  tgm: SFID.tgm,
  slm: SFID.slm,
  ugm: SFID.ugm,
});
const PIPE_LETTERS = { inferred: '', all: 'A', float: 'F', int: 'I', long: 'L', math: 'M' };
const LOGIC = new Set(['and', 'or', 'xor', 'not']);
const COLUMN = 16;

const hex = (value: number, digits: number): string => `0x${value.toString(16).padStart(digits, '0')}`;

/** As C's `%g` prints it. */
function floatText(value: number): string {
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  if (!Number.isFinite(value)) return sign + (Number.isNaN(value) ? 'nan' : 'inf');
  const [digits, exponent] = Math.abs(value).toExponential(5).split('e').map(Number);
  if (exponent >= -4 && exponent < 6) return sign + Number(`${digits}e${exponent}`);
  return `${sign}${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function immediateText({ type, bits, highBits }: Operand): string {
  const suffix = type.toUpperCase();
  if (TYPE_BYTES[type] === 8) return hex(highBits, 8) + hex(bits, 8).slice(2) + suffix;
  if (type === 'd' || type === 'w') return `${type === 'd' ? bits | 0 : (bits << 16) >> 16}${suffix}`;
  if (type === 'f') return `${hex(bits, 0)}F /* ${floatText(new Float32Array(Uint32Array.of(bits).buffer)[0])}F */`;
  if (type === 'hf') return `${hex(bits, 4)}HF /* ${floatText(halfToNumber(bits))}HF */`;
  return hex(bits, type === 'uw' ? 4 : 8) + suffix;
}

function registerText({ file, reg, offsetBytes, type }: Operand, showZero = false): string {
  if (file === 'indirect') return `g[a0${reg ? `.${reg}` : ''}${offsetBytes ? ` ${offsetBytes}` : ''}]`;
  if (file === 'arf' && reg === ARF.null) return 'null';
  const name = file === 'grf' ? `g${reg}` : `${ARF_NAMES[reg & 0xf0] ?? `arf${reg >> 4}_`}${reg & 15}`;
  return offsetBytes || showZero ? `${name}.${offsetBytes / TYPE_BYTES[type]}` : name;
}

function sourceText(src: Operand, { opcode }: Instruction): string {
  if (src.file === 'imm') return immediateText(src);
  const modifiers = (src.negate ? (LOGIC.has(opcode) ? '~' : '-') : '') + (src.abs ? '(abs)' : '');
  const region = `<${src.vstride === VXH ? 'VxH' : src.vstride},${src.width},${src.hstride}>`;
  return modifiers + registerText(src) + region + src.type.toUpperCase();
}

function mnemonic(inst: Instruction): string {
  const { opcode, func, predicate, condition } = inst;
  const flag = `f${inst.flag >> 1}.${inst.flag & 1}`;
  let text = '';
  if (predicate !== 'none') {
    text = `(${inst.predicateInvert ? '-' : '+'}${flag}${predicate === 'normal' ? '' : `.${predicate}`}) `;
  }
  text += opcode + (opcode === 'bfn' ? `.${hex(func, 2)}` : '') + (inst.saturate ? '.sat' : '');
  if (opcode === 'dpas') text += `.${SYSTOLIC_DEPTH}x${func}`;
  if (FUNCTION_NAMES[opcode]) text += ` ${FUNCTION_NAMES[opcode][func]}`;
  if (condition !== 'none') text += `.${condition}${opcode === 'sel' || opcode === 'csel' ? '' : `.${flag}`}`;
  return opcode === 'nop' ? text : `${text}(${inst.execSize})`;
}

function operandTexts(inst: Instruction, label: (index: number) => string): string[] {
  const { dst, srcs, send } = inst;
  const { format, arity } = OPCODES[inst.opcode];
  if (inst.opcode === 'call') return [registerText(dst), `JIP:  ${label(inst.jip)}`];
  if (format === 'return') return [registerText(srcs[0])];
  if (format === 'branch') return [`JIP:  ${label(inst.jip)}`, ...(arity === 2 ? [`UIP:  ${label(inst.uip)}`] : [])];
  if (format === 'matrix') return [dst, ...srcs].map((operand) => registerText(operand) + operand.type.toUpperCase());
  if (send) {
    const extended = send.exDescriptorDword < 0 ? hex(send.exDescriptor, 8) : `a0.${send.exDescriptorDword}<0>UD`;
    return [...[dst, ...srcs].map((operand) => `${registerText(operand)}UD`), hex(send.descriptor, 8), extended];
  }
  const sources = srcs.map((src) => sourceText(src, inst));
  if (format === 'nop') return [];
  if (format === 'sync') return ['', sources[0] ?? 'null<0,1,0>UB'];
  return [`${registerText(dst)}<${dst.hstride}>${dst.type.toUpperCase()}`, ...sources];
}

function channelGroup({ execSize, channelOffset }: Instruction): string {
  if (execSize === 32) return '';
  if (execSize === 16) return `${(channelOffset >> 4) + 1}H`;
  return execSize === 8 && channelOffset % 8 === 0 ? `${channelOffset / 8 + 1}Q` : `${channelOffset / 4 + 1}N`;
}

function scoreboardText({ distance, pipe, token, mode }: Swsb): string[] {
  const tokenText = mode === 'none' ? '' : `$${token}${mode === 'set' ? '' : `.${mode}`}`;
  return [distance ? `${PIPE_LETTERS[pipe]}@${distance}` : '', tokenText];
}

function optionsText(inst: Instruction, compacted: boolean): string {
  const options = [
    'align1',
    inst.noMask && 'WE_all',
    channelGroup(inst),
    ...scoreboardText(inst.swsb),
    compacted && 'compacted',
    inst.accWrite && (OPCODES[inst.opcode].format === 'branch' ? 'BranchCtrl' : 'AccWrEnable'),
    inst.atomic && 'atomic',
    inst.send?.endOfThread && 'EOT',
  ];
  return `{ ${options.filter(Boolean).join(' ')} };`;
}

function messageText(message: Message | undefined): string {
  if (!message) return 'unknown';
  const surface = 'surface' in message && `surface ${message.surface}`;
  const place = surface || ('space' in message && message.space);
  if (message.kind === 'atomic') return `atomic ${message.op}, ${place}, d${message.elementBytes * 8}`;
  if (message.kind === 'sample') return `${message.op}, ${place}, sampler ${message.sampler}`;
  if (!('form' in message)) return place ? `${message.kind}, ${place}` : message.kind;
  return `${message.kind}, ${place}, ${message.form}, ${message.count} x d${message.elementBytes * 8}`;
}

function descriptorText(inst: Instruction, target: Target): string {
  const send = inst.send!;
  const second = send.exDescriptorDword < 0 || send.exBso ? ` ex_mlen ${src1Length(send.exDescriptor)}` : '';
  const lengths = `mlen ${src0Length(send)}${second} rlen ${responseLength(send)}`;
  return `${SFID_NAMES[send.sfid] ?? `sfid ${send.sfid}`} MsgDesc: (${messageText(parseMessage(inst, target))}) ${lengths}`;
}

function instructionText(inst: Instruction, target: Target, compacted: boolean, label: (index: number) => string) {
  const cells = [mnemonic(inst), ...operandTexts(inst, label)];
  const line = cells.reduce((text, cell, i) => `${text} `.padEnd(i * COLUMN) + cell);
  const options = optionsText(inst, compacted);
  if (inst.send) return `${line}\n${' '.repeat(28)}${descriptorText(inst, target)} ${options}`;
  return `${line} `.padEnd(4 * COLUMN) + options;
}

/** One instruction on one line, for messages. Branch targets show as instruction indices. */
export function formatInstruction(inst: Instruction, target: Target): string {
  return instructionText(inst, target, false, (index) => `#${index}`).replace(/\s+/g, ' ');
}

/** The text of each instruction, preceded by its label if it has one. Join them with newlines for a listing. */
export function disassemble({ instructions, offsets }: Program, target: Target): string[] {
  const labels = new Map<number, string>();
  for (const { jip, uip } of instructions) {
    for (const index of [uip, jip]) if (index >= 0 && !labels.has(index)) labels.set(index, `LABEL${labels.size}`);
  }
  return instructions.map((inst, i) => {
    const text = instructionText(inst, target, offsets[i + 1] - offsets[i] === 8, (index) => labels.get(index)!);
    return labels.has(i) ? `\n${labels.get(i)}:\n${text}` : text;
  });
}
