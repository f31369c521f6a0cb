// Our instructions in the syntax of iga64. It goes by the names of our table rows, and never by their numbers.

import { MATH, OPCODES, SYNC } from '../../../src/hardware/isa/opcodes.ts';
import { ARF, isNull, TYPE_BYTES, VXH } from '../../../src/hardware/isa/operand.ts';
import { inferredPipe } from '../../../src/hardware/isa/pipes.ts';
import { SFID } from '../../../src/hardware/messages/message.ts';

const MATH_NAMES = { sqrt: 'sqt', rsq: 'rsqt', intdiv: 'iqot', intmod: 'irem' };
const CONDITIONS = { z: 'eq', nz: 'ne', g: 'gt', ge: 'ge', l: 'lt', le: 'le', o: 'ov', u: 'un' };
const ARF_NAMES = {
  address: 'a',
  acc: 'acc',
  flag: 'f',
  mask: 'ce',
  state: 'sr',
  control: 'cr',
  message: 'msg',
  timestamp: 'tm',
};
// biome-ignore format: a table
const SFID_NAMES = {
  sampler: 'smpl', gateway: 'gtwy', threadSpawner: 'ts', constantCache: 'dcro', dataPort0: 'dc0', dataPort1: 'dc1', tgm: 'tgm', slm: 'slm', ugm: 'ugm',
};
const PIPE_LETTERS = { inferred: '', all: 'A', float: 'F', int: 'I', long: 'L', math: 'M' };
const LOGIC = ['and', 'or', 'xor', 'not'];

const hex = (value) => `0x${value.toString(16)}`;
const nameIn = (table, value) => Object.keys(table).find((name) => table[name] === value);

function registerName({ file, reg }) {
  if (file === 'grf') return `r${reg}`;
  return reg === ARF.null ? 'null' : `${ARF_NAMES[nameIn(ARF, reg & 0xf0)]}${reg & 15}`;
}

function place(operand) {
  const { file, reg, offsetBytes, type } = operand;
  if (file === 'indirect') return `r[a0.${reg},${offsetBytes}]`;
  return isNull(operand) ? 'null' : `${registerName(operand)}.${offsetBytes / TYPE_BYTES[type]}`;
}

function regionText({ vstride, width, hstride }, index, isTernary) {
  if (isTernary) return index === 2 ? `<${hstride}>` : `<${vstride};${hstride}>`;
  return vstride === VXH ? `<${width},${hstride}>` : `<${vstride};${width},${hstride}>`;
}

function sourceText({ opcode, srcs }, index) {
  const src = srcs[index];
  if (src.file === 'imm') return `${hex((BigInt(src.highBits) << 32n) | BigInt(src.bits))}:${src.type}`;
  const modifiers = (src.negate ? (LOGIC.includes(opcode) ? '~' : '-') : '') + (src.abs ? '(abs)' : '');
  return `${modifiers}${place(src)}${regionText(src, index, OPCODES[opcode].format === 'ternary')}:${src.type}`;
}

/** From Gfx12.5 on, the second source shows its length. */
function sendOperands({ dst, srcs, send }, { port }) {
  const { exDescriptor, exDescriptorDword, exBso, descriptor } = send;
  const isAddressed = exDescriptorDword >= 0;
  const showsLength = port.hasExBso && (!isAddressed || exBso);
  const rest = showsLength ? (exDescriptor & ~0x7c0) >>> 0 : exDescriptor;
  const second = registerName(srcs[1]) + (showsLength ? `:${(exDescriptor >> 6) & 31}` : '');
  const extended = isAddressed ? `${rest ? `${hex(rest)}:` : ''}a0.${exDescriptorDword}` : hex(rest);
  return [registerName(dst), registerName(srcs[0]), second, extended, hex(descriptor)];
}

function operandTexts(inst, target) {
  const { opcode, dst, srcs, jip, uip } = inst;
  const { format } = OPCODES[opcode];
  if (format === 'send') return sendOperands(inst, target);
  if (opcode === 'call') return [place(dst), `L${jip}`];
  if (opcode === 'ret') return [place(srcs[0])];
  if (format === 'branch') return [jip, uip].filter((index) => index >= 0).map((index) => `L${index}`);
  if (format === 'sync') return [srcs[0]?.file === 'imm' ? hex(srcs[0].bits) : 'null'];
  if (format === 'nop') return [];
  if (format === 'matrix') return [dst, ...srcs].map((operand) => `${place(operand)}:${operand.type}`);
  const written = `${inst.saturate ? '(sat)' : ''}${place(dst)}<${dst.hstride}>:${dst.type}`;
  return [written, ...srcs.map((_, index) => sourceText(inst, index))];
}

function mnemonic({ opcode, func, send, accWrite }) {
  if (opcode === 'math') return `math.${MATH_NAMES[nameIn(MATH, func)] ?? nameIn(MATH, func)}`;
  if (opcode === 'sync') return `sync.${nameIn(SYNC, func)}`;
  if (opcode === 'bfn') return `bfn.${hex(func)}`;
  if (opcode === 'dpas') return `dpas.8x${func}`;
  if (send) return `send.${SFID_NAMES[nameIn(SFID, send.sfid)]}`;
  return OPCODES[opcode].format === 'branch' && accWrite ? `${opcode}.b` : opcode;
}

function optionTexts(inst, target) {
  const { opcode, swsb, accWrite, send, compact } = inst;
  const isXe2 = target.verx10 >= 200;
  // iga64 wants to be told what a send's distance counts in, even where the bits cannot say.
  const pipe =
    send && swsb.mode === 'set' && swsb.pipe === 'inferred' && target.hasSplitPipes
      ? inferredPipe(inst, target)
      : swsb.pipe;
  return [
    swsb.distance > 0 && `${PIPE_LETTERS[pipe]}@${swsb.distance}`,
    swsb.mode !== 'none' && `$${swsb.token}${swsb.mode === 'set' ? '' : `.${swsb.mode}`}`,
    accWrite && !isXe2 && OPCODES[opcode].format !== 'branch' && 'AccWrEn',
    inst.atomic && 'Atomic',
    send?.endOfThread && 'EOT',
    send?.exBso && !(isXe2 && send.sfid === SFID.ugm) && 'ExBSO',
    compact && 'Compacted',
  ].filter(Boolean);
}

function instructionText(inst, target) {
  const { predicate, condition } = inst;
  const flag = `f${inst.flag >> 1}.${inst.flag & 1}`;
  const guards = [
    inst.noMask && 'W',
    predicate !== 'none' && `${inst.predicateInvert ? '~' : ''}${flag}${predicate === 'normal' ? '' : `.${predicate}`}`,
  ].filter(Boolean);
  const options = optionTexts(inst, target);
  return [
    guards.length > 0 && `(${guards.join('&')})`,
    mnemonic(inst),
    inst.opcode !== 'nop' && `(${inst.execSize}|M${inst.channelOffset})`,
    condition !== 'none' && `(${CONDITIONS[condition]})${flag}`,
    ...operandTexts(inst, target),
    options.length > 0 && `{${options}}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** One line, with ` ; ` between instructions. */
export function igaText(instructions, target) {
  const isTarget = (index) => instructions.some(({ jip, uip }) => jip === index || uip === index);
  return instructions.map((inst, i) => `${isTarget(i) ? `L${i}: ` : ''}${instructionText(inst, target)}`).join(' ; ');
}
