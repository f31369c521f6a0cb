// Runs NIR for one work-item, so that a pass can be checked by its results.

import { evaluate } from '../../src/nir/evaluate.ts';

const CONSTANT_BASE = 0x1_ffff_fff0n;
const TAGS = { mem_shared: 1n << 62n, function_temp: 2n << 62n };
const EXCHANGES = ['xchg', 'cmpxchg'];

/** Bytes by address. Reading one that was never written gives junk. */
export class Memory {
  bytes = new Map();

  read(address, bitSize) {
    let value = 0n;
    for (let i = bitSize / 8 - 1; i >= 0; i--) value = (value << 8n) | (this.bytes.get(address + BigInt(i)) ?? 0xcdn);
    return value;
  }

  write(address, bitSize, value) {
    for (let i = 0n; i < bitSize / 8; i++) this.bytes.set(address + i, (BigInt(value) >> (i * 8n)) & 0xffn);
  }

  fill(address, bytes) {
    for (const [i, byte] of bytes.entries()) this.write(address + BigInt(i), 8, byte);
  }
}

/**
 * All spaces share `memory`, at their tagged addresses. `intrinsics[op](instr, srcs)` supplies system values and
 * arguments, as a bigint or an array of them. Returns the memory.
 */
export function interpret(shader, { memory = new Memory(), intrinsics = {}, maxSteps = 1e6 } = {}) {
  const addresses = new Map();
  let nextFree = 0x10_0000n;
  let steps = 0;

  function addressOf(variable) {
    if (!addresses.has(variable)) {
      addresses.set(variable, (TAGS[variable.mode] ?? 0n) + nextFree);
      nextFree += (BigInt(variable.sizeBytes) + 255n) & ~127n;
      if (variable.initializer) memory.fill(addresses.get(variable), variable.initializer);
    }
    return addresses.get(variable);
  }

  function access(instr, srcs) {
    const { op, bitSize, attrs } = instr;
    const { addressSrc } = instr.info.intrinsic;
    const tag = op.includes('shared') ? TAGS.mem_shared : op.includes('scratch') ? TAGS.function_temp : 0n;
    const address = tag + srcs[addressSrc];
    const at = (i, width) => address + BigInt((i * width) / 8);
    if (attrs.alignMul && address % BigInt(attrs.alignMul) !== BigInt(attrs.alignOffset ?? 0)) {
      throw new Error(`${op} at 0x${address.toString(16)} is not aligned as it claims`);
    }
    if (op.startsWith('load')) {
      const values = Array.from({ length: instr.components }, (_, i) => memory.read(at(i, bitSize), bitSize));
      return values.length > 1 ? values : values[0];
    }
    if (op.startsWith('store')) {
      const width = instr.srcs[1 - addressSrc].bitSize;
      for (const [i, value] of [srcs[1 - addressSrc]].flat().entries()) memory.write(at(i, width), width, value);
      return undefined;
    }
    if (op === 'memcpy_deref') {
      const bytes = Array.from({ length: Number(srcs[2]) }, (_, i) => memory.read(srcs[1] + BigInt(i), 8));
      return memory.fill(address, bytes);
    }
    const old = memory.read(address, bitSize);
    const operands = [{ value: old }, { value: srcs[1] }];
    const updated = EXCHANGES.includes(attrs.atomicOp) ? srcs.at(-1) : evaluate(attrs.atomicOp, bitSize, operands);
    if (attrs.atomicOp !== 'cmpxchg' || old === srcs[1]) memory.write(address, bitSize, updated);
    return old;
  }

  function execute(instr, srcs, args) {
    const { op, attrs, info } = instr;
    if (intrinsics[op]) return intrinsics[op](instr, srcs);
    if (info.alu) {
      const width = instr.srcs.find((_, i) => info.alu.srcs[i].bitSize === 0)?.bitSize ?? 32;
      return BigInt.asUintN(
        instr.bitSize,
        evaluate(
          op,
          width,
          srcs.map((value) => ({ value })),
        ),
      );
    }
    if (op === 'vec') return srcs;
    if (op === 'mov') return srcs[0][attrs.component ?? 0];
    if (op === 'deref_var') return addressOf(attrs.variable);
    if (op === 'deref_cast') return srcs[0];
    if (op === 'load_param') return args[attrs.paramIdx ?? 0];
    if (op === 'load_constant_base_ptr') return CONSTANT_BASE;
    if (op === 'deref_mode_is') return (srcs[0] & (3n << 62n)) === (TAGS[attrs.mode] ?? 0n) ? 1n : 0n;
    if (op === 'call') return run(shader.functions.get(attrs.callee), srcs);
    if (op === 'barrier') return undefined;
    if (/deref|global|shared|scratch/.test(op) && info.intrinsic.addressSrc >= 0) return access(instr, srcs);
    throw new Error(`no value was given for ${op}`);
  }

  function run(fn, args) {
    const values = new Map();
    const junk = (instr) => BigInt.asUintN(instr.bitSize, 0xabababababababa9n);
    const read = (instr) => (instr.isConst ? instr.value : instr.op === 'undef' ? junk(instr) : values.get(instr));
    const breaksOf = (list) =>
      list.flatMap((node) =>
        node.breaks ? [node] : node.kind === 'if' ? breaksOf([...node.thenList, ...node.elseList]) : [],
      );

    // Returns the block that broke, if one did.
    function runList(list, firstEdge) {
      let edge = firstEdge;
      for (const node of list) {
        if (++steps > maxSteps) throw new Error('the program does not end');
        if (node.kind === 'block') {
          const incoming = node.phis.map((phi) => read(phi.srcs[edge]));
          for (const [i, phi] of node.phis.entries()) values.set(phi, incoming[i]);
          for (const instr of node.instrs) values.set(instr, execute(instr, instr.srcs.map(read), args));
          if (node.breaks) return node;
        } else if (node.kind === 'if') {
          edge = read(node.condition) ? 0 : 1;
          const broke = runList(edge ? node.elseList : node.thenList);
          if (broke) return broke;
        } else {
          let broke = runList(node.body, 0);
          while (!broke) broke = runList(node.body, 1);
          edge = breaksOf(node.body).indexOf(broke);
        }
      }
    }
    runList(fn.body);
  }

  memory.fill(CONSTANT_BASE, shader.constantData);
  run(shader.entry, []);
  return memory;
}
