// Short programs that between them use every row of an encoding's tables. They are made from the tables, so a new row
// gets a case, and that fails until iga64 has assembled it.

import { decode } from '../../../src/hardware/isa/decode.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { layoutOf } from '../../../src/hardware/isa/encoding/encoding.ts';
import { instruction, sourceCount } from '../../../src/hardware/isa/instruction.ts';
import { MATH, OPCODES, SYNC } from '../../../src/hardware/isa/opcodes.ts';
import {
  ARF,
  arf,
  grf,
  immediate,
  indirect,
  isNull,
  SCALAR,
  TYPE_BYTES,
  VXH,
} from '../../../src/hardware/isa/operand.ts';
import { SFID } from '../../../src/hardware/messages/message.ts';
import { alu, token } from '../isa/assembly.ts';

const ROWS = [1, 1, 0];
const NOP = instruction('nop', 1);
const MAX_ENUMERATED = 16;
const ABSENT_FUNCTIONS = {
  120: ['tgm', 'slm', 'ugm'],
  125: ['threadSpawner'],
  200: ['threadSpawner', 'constantCache', 'dataPort0', 'dataPort1'],
};

const sharedFunctionsOf = ({ verx10 }) =>
  Object.keys(SFID).flatMap((name) => (ABSENT_FUNCTIONS[verx10].includes(name) ? [] : SFID[name]));

/** The raw values that hold a field: all that a small one has, and each bit of a large one. */
export function samplesOf({ bits: { limit } }) {
  if (limit <= MAX_ENUMERATED) return Array.from({ length: limit }, (_, value) => value);
  return Array.from({ length: Math.log2(limit) }, (_, bit) => 2 ** bit);
}

/** The fields that an instruction has, each with the object that it belongs to. */
export function fieldsOf(inst, { encoding }) {
  const { own, dst, srcs, last } = layoutOf(inst, encoding);
  const owned = [[[...own, ...last], inst], [dst, inst.dst], ...inst.srcs.map((src, i) => [srcs[i], src])];
  return owned.flatMap(([fields, owner]) => fields.filter(({ when }) => when(owner)).map((field) => [field, owner]));
}

/** With a place to jump to. */
const programOf = (inst) => (inst.jip < 0 ? [inst] : [NOP, inst, NOP, NOP]);

/** The instruction in the long form, as the decoder gives it; undefined if it has no encoding. */
function settled(inst, target) {
  const long = programOf(inst).map((each) => ({ ...each, compact: false }));
  try {
    return decode(encode(long, target).code, target).instructions[inst.jip < 0 ? 0 : 1];
  } catch {
    return undefined;
  }
}

const productOf = (sum, factor, fields = {}) =>
  alu('dpas', 8, grf(2, sum), [grf(4, sum), grf(6, factor), grf(16, factor)], { func: 1, swsb: token(1), ...fields });

function plain(opcode, fields = {}, type = OPCODES[opcode].domain === 'int' ? 'ud' : 'f') {
  const { format, arity } = OPCODES[opcode];
  if (opcode === 'call') return instruction(opcode, 16, { dst: grf(2), jip: 2, ...fields });
  if (opcode === 'ret') return instruction(opcode, 16, { srcs: [grf(2, 'ud', 0, SCALAR)], ...fields });
  if (format === 'branch')
    return instruction(opcode, opcode === 'jmpi' ? 1 : 16, {
      noMask: opcode === 'jmpi',
      jip: opcode === 'while' ? 0 : 2,
      uip: arity > 1 ? 3 : -1,
      ...fields,
    });
  if (format === 'matrix') return productOf('f', 'hf', fields);
  if (format === 'sync' || format === 'nop') return instruction(opcode, 1, fields);
  const srcs = [4, 6, 8].slice(0, sourceCount({ opcode, func: fields.func })).map((reg) => grf(reg, type, 0, ROWS));
  return alu(opcode, 8, grf(2, type), srcs, fields);
}

function sendOf(sfid, fields = {}) {
  const send = {
    sfid,
    descriptor: 0,
    exDescriptor: 0,
    exDescriptorDword: -1,
    exBso: false,
    endOfThread: false,
    ...fields,
  };
  return alu('send', 16, grf(2), [grf(4), grf(6)], { send, swsb: token(1) });
}

/** One instruction for each name in the tables of opcodes, functions, shared functions and registers. */
export function namedRows(target) {
  const opcodes = Object.keys(OPCODES).filter((opcode) => !['send', 'math', 'sync'].includes(opcode));
  const arfs = [...target.arfBytes.keys()];
  return [
    ...opcodes.map((opcode) => settled(plain(opcode), target) ?? plain(opcode, { accWrite: true })),
    ...Object.values(MATH).map((func) => plain('math', { func }, func >= MATH.intdiv ? 'd' : 'f')),
    ...Object.values(SYNC).map((func) => plain('sync', { func })),
    ...Object.values(SFID)
      .filter((sfid) => sharedFunctionsOf(target).includes(sfid))
      .map((sfid) => sendOf(sfid)),
    ...arfs.map((reg) => alu('mov', 1, grf(2), [arf(reg, 'ud', 0, SCALAR)])),
    alu('mov', 1, arf(ARF.null), [grf(4, 'ud', 0, SCALAR)]),
  ];
}

function annotated({ encoding, tokenCount }) {
  return encoding.swsb.forms.flatMap(({ pipe, mode, on }) => {
    const other = on === 'outOfOrder' || mode === 'set' ? sendOf(SFID.gateway) : plain('add');
    const base = on === 'matrix' ? plain('dpas') : other;
    const pairs = [
      [1, 2],
      [6, tokenCount - 3],
    ];
    return pairs.map(([distance, token]) => ({
      ...base,
      swsb: { distance: pipe ? distance : 0, pipe: pipe ?? 'inferred', token: mode === 'none' ? 0 : token, mode },
    }));
  });
}

/** Between them they have every field. Bytes can lie at any offset, and words at any even one. */
function seeds({ hasLsc }) {
  const guarded = { predicate: 'normal' };
  const pointed = indirect(0, 'ub', 0, [4, 2, 1]);
  const sfid = hasLsc ? SFID.ugm : SFID.dataPort1;
  const narrow = (opcode, type, fields) => [
    plain(opcode, fields, type),
    plain(opcode, { ...fields, dst: arf(ARF.acc, type) }, type),
  ];
  return [
    ...narrow('add', 'ub', guarded),
    ...narrow('add', 'uw'),
    plain('add', { srcs: [arf(ARF.acc, 'f'), arf(ARF.acc, 'f')] }),
    alu('add', 8, pointed, [pointed, { ...pointed }]),
    ...['ud', 'uq'].map((type) => alu('mov', 8, grf(2, type), [immediate(type, 1)])),
    alu('add', 8, grf(2), [grf(4), immediate('ud', 1)]),
    plain('math', { func: MATH.inv }),
    ...['mad', 'bfn'].flatMap((opcode) => [
      ...narrow(opcode, 'ub'),
      plain(opcode, { srcs: [0, 1, 2].map(() => arf(ARF.acc, 'ud', 0, ROWS)) }, 'ud'),
      alu(opcode, 8, grf(2, 'w'), [immediate('w', 1), grf(4, 'w', 0, ROWS), immediate('w', 1)]),
    ]),
    plain('mad'),
    productOf('d', 'ub'),
    productOf('hf', 'hf'),
    productOf('f', 'bf', { srcs: [arf(ARF.null, 'f'), grf(6, 'bf'), grf(16, 'bf')] }),
    sendOf(sfid),
    { ...sendOf(sfid), dst: arf(ARF.null), srcs: [arf(ARF.null), arf(ARF.null)] },
    sendOf(sfid, { exDescriptorDword: 0 }),
    ...[sfid, SFID.slm].map((id) => sendOf(id, { exDescriptorDword: 0, exBso: true })),
    ...['goto', 'call', 'ret'].map((opcode) => plain(opcode)),
    plain('sync', { func: SYNC.allwr, srcs: [immediate('ud', 1)] }),
  ];
}

/** Whether iga64 has a way to write it. What it has none for has no meaning. */
export function isWritable(inst, target) {
  const { opcode, dst, srcs, send, predicate, condition } = inst;
  const { format } = OPCODES[opcode];
  const isSound = (operand) =>
    operand.file === 'imm' ||
    ((operand.file === 'indirect'
      ? true
      : operand.vstride !== VXH && operand.offsetBytes % TYPE_BYTES[operand.type] === 0) &&
      (operand.file !== 'arf' || (operand.offsetBytes === 0 && (isNull(operand) || target.arfBytes.has(operand.reg)))));
  if (format === 'sync' && srcs[0].file === 'imm' && inst.func !== SYNC.allrd && inst.func !== SYNC.allwr) return false;
  if (predicate === 'none' && (inst.predicateInvert || (inst.flag > 0 && condition === 'none'))) return false;
  if (send && !sharedFunctionsOf(target).includes(send.sfid)) return false;
  return [dst, ...srcs].every(isSound);
}

/** Each seed with one field changed, until every sample of every field has been seen. */
function varied(target) {
  const seen = new Map();
  const found = [];
  for (const seed of seeds(target)
    .map((each) => settled(each, target))
    .filter(Boolean)) {
    fieldsOf(seed, target).forEach(([field], index) => {
      if (!seen.has(field)) seen.set(field, new Set());
      for (const value of samplesOf(field).filter((each) => !seen.get(field).has(each))) {
        const changed = structuredClone(seed);
        const inst = field.decode(fieldsOf(changed, target)[index][1], value) !== false && settled(changed, target);
        if (!inst || !isWritable(inst, target)) continue;
        seen.get(field).add(value);
        found.push(inst);
      }
    });
  }
  return found;
}

/** Programs in the long form, as the decoder gives them. */
export function encodingCases(target) {
  const instructions = [...namedRows(target), ...annotated(target)]
    .map((inst) => settled(inst, target))
    .filter(Boolean);
  return [...instructions, ...varied(target)].map((inst) =>
    programOf(inst).map((each) => ({ ...each, compact: false })),
  );
}
