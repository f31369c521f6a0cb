/**
 * - `basic`: one or two sources with full regions.
 * - `ternary`: three sources with reduced regions.
 * - `matrix`: three matrices, each in a run of registers.
 * - `branch`: a JIP, and for some a UIP, in place of operands. `call` also has a destination.
 * - `return`: only a register, which `call` wrote.
 */
export type Format = 'basic' | 'ternary' | 'matrix' | 'send' | 'branch' | 'return' | 'sync' | 'nop';

export interface OpcodeInfo {
  readonly code: number;
  readonly format: Format;
  /** How many sources it reads; for a branch, how many targets it has. */
  readonly arity: number;
  /** The types that it computes on. */
  readonly domain: 'int' | 'float' | 'any';
}

// biome-ignore format: a table
export type Opcode =
  | 'sync' | 'jmpi' | 'if' | 'else' | 'endif' | 'while' | 'break' | 'cont' | 'halt' | 'call' | 'ret' | 'goto' | 'join' | 'send' | 'math'
  | 'add' | 'mul' | 'avg' | 'frc' | 'rndu' | 'rndd' | 'rnde' | 'rndz' | 'mac' | 'mach' | 'macl' | 'lzd' | 'fbh' | 'fbl' | 'cbit'
  | 'addc' | 'subb' | 'add3' | 'dp4a' | 'dpas' | 'mad' | 'nop' | 'mov' | 'sel' | 'not' | 'and' | 'or' | 'xor' | 'shr' | 'shl'
  | 'bfn' | 'asr' | 'ror' | 'rol' | 'cmp' | 'cmpn' | 'csel' | 'bfrev' | 'bfe' | 'bfi1' | 'bfi2';

function row(code: number, format: Format, arity: number, domain: OpcodeInfo['domain'] = 'any'): OpcodeInfo {
  return { code, format, arity, domain };
}

export const OPCODES: Readonly<Record<Opcode, OpcodeInfo>> = {
  sync: row(0x01, 'sync', 1),
  jmpi: row(0x20, 'branch', 1),
  if: row(0x22, 'branch', 2),
  else: row(0x24, 'branch', 2),
  endif: row(0x25, 'branch', 1),
  while: row(0x27, 'branch', 1),
  break: row(0x28, 'branch', 2),
  cont: row(0x29, 'branch', 2),
  halt: row(0x2a, 'branch', 2),
  call: row(0x2c, 'branch', 1),
  ret: row(0x2d, 'return', 1),
  goto: row(0x2e, 'branch', 2),
  join: row(0x2f, 'branch', 1),
  send: row(0x31, 'send', 2),
  math: row(0x38, 'basic', 2),
  add: row(0x40, 'basic', 2),
  mul: row(0x41, 'basic', 2),
  avg: row(0x42, 'basic', 2, 'int'),
  frc: row(0x43, 'basic', 1, 'float'),
  rndu: row(0x44, 'basic', 1, 'float'),
  rndd: row(0x45, 'basic', 1, 'float'),
  rnde: row(0x46, 'basic', 1, 'float'),
  rndz: row(0x47, 'basic', 1, 'float'),
  mac: row(0x48, 'basic', 2),
  mach: row(0x49, 'basic', 2, 'int'),
  lzd: row(0x4a, 'basic', 1, 'int'),
  fbh: row(0x4b, 'basic', 1, 'int'),
  fbl: row(0x4c, 'basic', 1, 'int'),
  cbit: row(0x4d, 'basic', 1, 'int'),
  addc: row(0x4e, 'basic', 2, 'int'),
  subb: row(0x4f, 'basic', 2, 'int'),
  add3: row(0x52, 'ternary', 3, 'int'),
  macl: row(0x53, 'basic', 2, 'int'),
  dp4a: row(0x58, 'ternary', 3, 'int'),
  dpas: row(0x59, 'matrix', 3),
  mad: row(0x5b, 'ternary', 3),
  nop: row(0x60, 'nop', 0),
  mov: row(0x61, 'basic', 1),
  sel: row(0x62, 'basic', 2),
  not: row(0x64, 'basic', 1, 'int'),
  and: row(0x65, 'basic', 2, 'int'),
  or: row(0x66, 'basic', 2, 'int'),
  xor: row(0x67, 'basic', 2, 'int'),
  shr: row(0x68, 'basic', 2, 'int'),
  shl: row(0x69, 'basic', 2, 'int'),
  bfn: row(0x6b, 'ternary', 3, 'int'),
  asr: row(0x6c, 'basic', 2, 'int'),
  ror: row(0x6e, 'basic', 2, 'int'),
  rol: row(0x6f, 'basic', 2, 'int'),
  cmp: row(0x70, 'basic', 2),
  cmpn: row(0x71, 'basic', 2),
  csel: row(0x72, 'ternary', 3),
  bfrev: row(0x77, 'basic', 1, 'int'),
  bfe: row(0x78, 'ternary', 3, 'int'),
  bfi1: row(0x79, 'basic', 2, 'int'),
  bfi2: row(0x7a, 'ternary', 3, 'int'),
};

/** `Instruction.func` of `math`. `log` and `exp` are base 2. The last two take two sources. */
export const MATH = {
  inv: 1,
  log: 2,
  exp: 3,
  sqrt: 4,
  rsq: 5,
  sin: 6,
  cos: 7,
  intdiv: 12,
  intmod: 13,
} as const;

/** `Instruction.func` of `sync`. */
export const SYNC = { nop: 0, allrd: 2, allwr: 3, bar: 14 } as const;
