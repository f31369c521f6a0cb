import { numberToHalf } from '../../support/float16.ts';
import { type Attributes, Instruction, type Value } from './ir.ts';
import { malformed, nameOf, stringBytes, Tokens } from './tokens.ts';
import {
  type AddressBits,
  arrayType,
  type FloatType,
  floatType,
  I8,
  intType,
  isComposite,
  memberCount,
  opaqueType,
  pointerType,
  structType,
  type Type,
  VOID,
  vectorType,
} from './types.ts';

export const CASTS: Set<string> = new Set(
  'trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast'.split(
    ' ',
  ),
);
export const BINARY_OPS: Set<string> = new Set(
  'add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem'.split(' '),
);
const FLAGS = new Set(
  `nuw nsw nusw exact disjoint nneg samesign inbounds volatile atomic weak
   fast nnan ninf nsz arcp contract afn reassoc`.split(/\s+/),
);
const KEYWORD_TYPES: [string, Type][] = [
  ['void', VOID],
  ['half', floatType(16)],
  ['float', floatType(32)],
  ['double', floatType(64)],
  ...['metadata', 'label', 'token', 'bfloat', 'fp128'].map((name): [string, Type] => [name, opaqueType(name)]),
];
const VALUE_KEYWORDS = new Set(['true', 'false', 'null', 'none', 'undef', 'poison', 'zeroinitializer', 'splat']);

/** LLVM's own bounds are higher; nothing near them can be translated. */
const MAX_INTEGER_BITS = 4096;
const MAX_VECTOR_LENGTH = 65_536;

const isKeyword = (token: string): boolean => /^[a-z_]\w*$/.test(token);
const isExpression = (token: string): boolean => token === 'getelementptr' || CASTS.has(token) || BINARY_OPS.has(token);

/** Floats are written in decimal or as the bits of the equal double, and halves as their own bits after `0xH`. */
function floatBits(token: string, type: FloatType): bigint | undefined {
  if (/^0xH[0-9A-F]{4}$/.test(token)) return BigInt(`0x${token.slice(3)}`);
  const view = new DataView(new ArrayBuffer(8));
  if (/^0x[0-9A-F]{1,16}$/.test(token)) view.setBigUint64(0, BigInt(token));
  else if (/^[-+]?\d+\./.test(token)) view.setFloat64(0, Number(token));
  else return undefined;

  const double = view.getBigUint64(0);
  const value = view.getFloat64(0);
  if (type.bits === 64) return double;
  if (type.bits === 16) return BigInt(numberToHalf(value));
  // JavaScript would not keep a NaN's sign and payload.
  if (Number.isNaN(value)) return ((double >> 63n) << 31n) | 0x7f80_0000n | ((double >> 29n) & 0x7f_ffffn);
  view.setFloat32(0, value);
  return BigInt(view.getUint32(0));
}

const notOfType = (text: string, type: Type): Error =>
  malformed(`'${text.slice(0, 40)}' is not a value of type ${type.key}`);

function arrayOf(integers: Uint8Array | Uint16Array | Uint32Array, type: Type): Value {
  const element = intType(8 * integers.BYTES_PER_ELEMENT);
  let members: Value[] | undefined;
  return {
    kind: 'composite',
    type,
    integers,
    get members() {
      members ??= Array.from(integers, (each): Value => ({ kind: 'bits', type: element, bits: BigInt(each) }));
      return members;
    },
  };
}

function byteArray(literal: string, type: Type): Value {
  const bytes = stringBytes(literal);
  if (type.key !== arrayType(I8, bytes.length).key) throw notOfType(literal, type);
  return arrayOf(bytes, type);
}

function integerArray(list: string, type: Type): Value {
  const bits = Number(list.slice(2, 4));
  const element = intType(bits);
  const separator = `, i${bits} `;
  const isSuitable = type.kind === 'array' && type.element.key === element.key && type.length < list.length;
  const integers = new (bits === 16 ? Uint16Array : Uint32Array)(isSuitable ? type.length : 0);
  let at = '[i32 '.length;
  for (let i = 0; i < integers.length; i++) {
    const end = i + 1 < integers.length ? list.indexOf(separator, at) : list.length - 1;
    const number = end > at ? Number(list.slice(at, end)) : Number.NaN;
    if (!Number.isInteger(number)) break;
    integers[i] = number;
    at = end + separator.length;
  }
  if (at < list.length) throw notOfType(list, type);
  return arrayOf(integers, type);
}

/** Reads types, attributes, constants and the instructions that can also be constant expressions. */
export class ValueReader {
  private readonly types = new Map<string, Type>(KEYWORD_TYPES);
  private readonly structTexts = new Map<string, string>();
  private readonly addressBits: AddressBits;

  constructor(addressBits: AddressBits) {
    this.addressBits = addressBits;
  }

  /** Struct definitions may refer to later ones, so each is parsed at its first use. */
  defineStruct(token: string, text: string): void {
    this.structTexts.set(token, text);
  }

  startsType(token: string): boolean {
    return this.types.has(token) || !isKeyword(token) || /^(ptr|target|i\d+)$/.test(token);
  }

  type(tokens: Tokens): Type {
    const token = tokens.peek();
    const known = this.types.get(token);
    if (known) {
      tokens.next();
      return known;
    }
    if (tokens.accept('ptr')) return pointerType(this.addressSpace(tokens), this.addressBits);
    if (tokens.accept('target')) {
      tokens.expect('(');
      const [quoted = '""', ...parameters] = tokens.list(')', () => tokens.next());
      const name = `${stringBytes(quoted)}${parameters.length > 0 ? `(${parameters})` : ''}`;
      return opaqueType(name, this.addressBits);
    }
    if (token === '{' || (token === '<' && tokens.peek(1) === '{')) return this.struct(tokens);
    if (token === '<' || token === '[') return tokens.nested(() => this.sequence(tokens));

    const bits = /^i\d+$/.test(token) ? Number(token.slice(1)) : 0;
    const type = bits > 0 && bits <= MAX_INTEGER_BITS ? intType(bits) : this.namedStruct(tokens);
    this.types.set(tokens.next(), type);
    return type;
  }

  addressSpace(tokens: Tokens): number {
    if (!tokens.accept('addrspace')) return 0;
    tokens.expect('(');
    const space = tokens.count();
    tokens.expect(')');
    return space;
  }

  private sequence(tokens: Tokens): Type {
    const isVector = tokens.next() === '<';
    const length = tokens.count();
    if (isVector && (length < 1 || length > MAX_VECTOR_LENGTH)) throw tokens.error('a usable vector length');
    tokens.expect('x');
    const element = this.type(tokens);
    tokens.expect(isVector ? '>' : ']');
    return isVector ? vectorType(element, length) : arrayType(element, length);
  }

  private struct(tokens: Tokens, name?: string): Type {
    const packed = tokens.accept('<');
    tokens.expect('{');
    const fields = tokens.list('}', () => this.type(tokens));
    if (packed) tokens.expect('>');
    return structType(fields, packed, name);
  }

  private namedStruct(tokens: Tokens): Type {
    const name = tokens.peek();
    const text = this.structTexts.get(name);
    if (text === undefined) throw tokens.error('a type');
    // A struct that contains itself then finds no definition.
    this.structTexts.delete(name);
    return text === 'opaque' ? structType([], false, name) : this.struct(new Tokens(text), name);
  }

  /** Reads the attributes between a type and its value or name. */
  attributes(tokens: Tokens): Attributes {
    const attributes: Attributes = { alignment: 0, byValue: null };
    for (let word = tokens.peek(); isKeyword(word); word = tokens.peek()) {
      if (VALUE_KEYWORDS.has(word) || isExpression(word)) break;
      tokens.next();
      if (word === 'align') {
        attributes.alignment = tokens.count();
      } else if (word === 'noalias' || word === 'readonly') {
        attributes[word] = true;
      } else if (word === 'byval') {
        tokens.expect('(');
        attributes.byValue = this.type(tokens);
        tokens.expect(')');
      } else {
        tokens.skipGroup();
      }
    }
    return attributes;
  }

  flags(tokens: Tokens): string[] {
    const flags: string[] = [];
    while (FLAGS.has(tokens.peek())) flags.push(tokens.next());
    return flags;
  }

  typedValue(tokens: Tokens): Value {
    return this.value(tokens, this.type(tokens));
  }

  value(tokens: Tokens, type: Type): Value {
    const token = tokens.next();
    if (token[0] === '%') return { kind: 'local', type, name: nameOf(token) };
    if (token[0] === '@') return { kind: 'global', type, name: nameOf(token) };
    if (type.kind === 'int' && /^-?\d+$/.test(token)) {
      return { kind: 'bits', type, bits: BigInt.asUintN(type.bits, BigInt(token)) };
    }
    if (token === 'true' || token === 'false') return { kind: 'bits', type, bits: BigInt(token === 'true') };
    if (token === 'null' || token === 'none' || token === 'zeroinitializer') return { kind: 'zero', type };
    if (token === 'undef' || token === 'poison') return { kind: 'undef', type };
    if (isExpression(token)) {
      const instruction = tokens.nested(() => this.expression(tokens, token));
      return { kind: 'expression', type, instruction };
    }
    const bits = type.kind === 'float' ? floatBits(token, type) : undefined;
    if (bits !== undefined) return { kind: 'bits', type, bits };
    if (!isComposite(type)) throw notOfType(token, type);
    if (token.startsWith('c"')) return byteArray(token, type);
    if (token.startsWith('[i')) return integerArray(token, type);

    const members = this.members(tokens, token, type);
    if (members.length !== memberCount(type)) throw tokens.error(`${memberCount(type)} members`);
    return { kind: 'composite', type, members };
  }

  private members(tokens: Tokens, opener: string, type: Type): Value[] {
    const listTo = (closer: string) => tokens.list(closer, () => this.typedValue(tokens));
    if (opener === 'splat' && type.kind === 'vector' && tokens.accept('(')) {
      const [lane] = listTo(')');
      return lane ? Array(type.length).fill(lane) : [];
    }
    if (opener === '<' && tokens.accept('{')) {
      const members = listTo('}');
      tokens.expect('>');
      return members;
    }
    if (opener === '<') return listTo('>');
    if (opener === '[') return listTo(']');
    if (opener === '{') return listTo('}');
    throw tokens.error('a constant');
  }

  private expression(tokens: Tokens, opcode: string): Instruction {
    const instruction = new Instruction(opcode);
    instruction.flags = this.flags(tokens);
    tokens.expect('(');
    if (opcode === 'getelementptr') this.address(tokens, instruction);
    else if (CASTS.has(opcode)) this.cast(tokens, instruction);
    else this.operands(tokens, instruction, 2);
    tokens.expect(')');
    return instruction;
  }

  /** Reads `count` typed operands. The result has the type of the first unless the caller says otherwise. */
  operands(tokens: Tokens, instruction: Instruction, count: number): void {
    for (let i = 0; i < count; i++) {
      if (i > 0) tokens.expect(',');
      instruction.operands.push(this.typedValue(tokens));
    }
    instruction.type = instruction.operands[0].type;
  }

  cast(tokens: Tokens, instruction: Instruction): void {
    this.operands(tokens, instruction, 1);
    tokens.expect('to');
    instruction.type = this.type(tokens);
  }

  address(tokens: Tokens, instruction: Instruction): void {
    instruction.elementType = this.type(tokens);
    tokens.expect(',');
    this.operands(tokens, instruction, 1);
    while (tokens.peek(1)[0] !== '!' && tokens.accept(',')) instruction.operands.push(this.typedValue(tokens));
  }
}
