/** Variables inside and outside functions, and the bytes of their initializers. */

import type { Instr, MemoryMode, Variable, VariableMode } from '../../../nir/instr.ts';
import { Decoration, StorageClass } from '../../../spirv/enums.ts';
import type { SpirvInstruction } from '../../../spirv/module.ts';
import { Op } from '../../../spirv/op.ts';
import { badInput } from '../../../support/errors.ts';
import { checkLimit } from '../../../support/limits.ts';
import type { FunctionContext, Handlers } from '../function-context.ts';
import type { ModuleIndex } from '../module-index.ts';
import { forEachLeaf, isScalar, memberOf, type SpirvType } from '../types.ts';
import { builtInValue } from './built-in-values.ts';
import { checkAlignment, modeOf, storeValue } from './pointers.ts';

type Layout = Pick<Variable, 'name' | 'sizeBytes' | 'alignBytes'>;

/** The alignment of a variable, or of the copy of a parameter that is passed by value. */
export function declaredAlignment(context: FunctionContext, id: number, type: SpirvType): number {
  const [declared = 1] = context.index.decoration(id, Decoration.Alignment) ?? [];
  return Math.max(type.align, checkAlignment(context, declared));
}

/** Copies `layout.sizeBytes` to a new private variable, and gives its address. */
export function privateCopy(context: FunctionContext, layout: Layout, source: Instr, srcMode: MemoryMode): Instr {
  const { b } = context;
  const { name, sizeBytes, alignBytes } = layout;
  const address = b.addressOf(b.local(name, sizeBytes, alignBytes));
  const attrs = { mode: 'function_temp', alignMul: alignBytes, srcMode, srcAlignMul: 1 } as const;
  b.intrinsic('memcpy_deref', [address, source, b.int(sizeBytes, 64)], attrs);
  return address;
}

/** A constant address as its base and the bytes that are added to it. */
export function splitAddress(value: Instr): [base: Instr, addend: number] {
  let [base, addend] = [value, 0];
  while (base.op === 'deref_cast' || (base.op === 'iadd' && base.srcs[1].isConst)) {
    if (base.op === 'iadd') addend += Number(base.srcs[1].signedValue);
    base = base.srcs[0];
  }
  return [base, addend];
}

export function writeScalar(context: FunctionContext, variable: Variable, offset: number, value: Instr): void {
  const [base, addend] = splitAddress(value);
  if (base.op === 'deref_var' && base.attrs.variable!.initializer) {
    variable.pointers!.push({ offset, variable: base.attrs.variable!, addend });
  } else if (base.isFloating) {
    const bits = base.value + BigInt(addend);
    for (let i = 0; i < value.bitSize / 8; i++)
      variable.initializer![offset + i] = Number((bits >> BigInt(8 * i)) & 0xffn);
  } else {
    throw context.unsupported(`the expression that initializes '${variable.name}'`);
  }
}

const isLiteral = ({ opcode, operands }: SpirvInstruction, type: SpirvType): boolean =>
  opcode === Op.Constant && isScalar(type) && operands.length === (type.size + 3) >> 2;

/** Makes no instruction of it, as a table may have millions. */
function writeLiteral(bytes: Uint8Array, offset: number, words: number[], size: number): void {
  for (let i = 0; i < size; i++) bytes[offset + i] = words[i >> 2] >>> (8 * (i & 3));
}

function writeConstant(
  context: FunctionContext,
  variable: Variable,
  offset: number,
  id: number,
  type: SpirvType,
): void {
  const { opcode, operands } = context.index.definition(id);
  if (opcode === Op.ConstantNull || opcode === Op.Undef || type.size === 0) return;
  if (opcode === Op.ConstantComposite || opcode === Op.SpecConstantComposite) {
    if (operands.length > 0 && !memberOf(type, operands.length - 1))
      throw context.index.invalid(`the constant %${id} does not match its type`);
    for (let i = 0; i < operands.length; i++) {
      const member = type.kind === 'struct' ? type.fields[i].type : type.element;
      const at = offset + (type.kind === 'struct' ? type.fields[i].offset : i * member.size);
      const part = context.index.definition(operands[i]);
      if (isLiteral(part, member)) writeLiteral(variable.initializer!, at, part.operands, member.size);
      else writeConstant(context, variable, at, operands[i], member);
    }
    return;
  }
  if (!context.index.isGlobal(id)) throw context.index.invalid(`the initializer %${id} is not a constant`);
  const values = context.checkShape(context.operand(id).values, type).values();
  forEachLeaf(type, (leaf, start) => {
    const stride = Math.ceil(leaf.bitSize / 8);
    for (let i = 0; i < leaf.length; i++)
      writeScalar(context, variable, offset + start + i * stride, values.next().value!);
  });
}

/** A variable outside functions; `make` runs the first time that the module needs it. */
export function moduleVariable({ module }: FunctionContext, key: number | string, make: () => Variable): Variable {
  let variable = module.variables.get(key);
  if (!variable) {
    variable = make();
    module.variables.set(key, variable);
    module.shader.variables.push(variable);
  }
  return variable;
}

function initializedData(
  context: FunctionContext,
  { id, operands }: SpirvInstruction,
  layout: Layout,
  type: SpirvType,
  mode: VariableMode = 'mem_constant',
): Instr {
  const variable = moduleVariable(context, id, () => {
    checkLimit(mode === 'mem_constant' ? 'constantBytes' : 'globalBytes', type.size, context.position);
    const made: Variable = { ...layout, mode, initializer: new Uint8Array(type.size), pointers: [] };
    // Variables may point to each other, in chains of any length.
    if (operands[1]) context.module.defer(() => writeConstant(context, made, 0, operands[1], type));
    return made;
  });
  return context.b.addressOf(variable);
}

function privateVariable(
  context: FunctionContext,
  instruction: SpirvInstruction,
  layout: Layout,
  type: SpirvType,
): Instr {
  const { b, index } = context;
  const initializer = instruction.operands[1];
  if (initializer && type.kind !== 'pointer' && index.isGlobal(initializer)) {
    return privateCopy(context, layout, initializedData(context, instruction, layout, type), 'mem_constant');
  }
  const address = b.addressOf(b.local(layout.name, layout.sizeBytes, layout.alignBytes));
  const builtIn = index.decoration(instruction.id, Decoration.BuiltIn);
  if (!builtIn && !initializer) return address;
  const values = builtIn ? builtInValue(context, builtIn[0], type) : context.operand(initializer).values;
  storeValue(b, address, type, context.checkShape(values, type), {
    mode: 'function_temp',
    alignMul: layout.alignBytes,
  });
  return address;
}

export function isWritable(index: ModuleIndex, { id, operands: [storageClass] }: SpirvInstruction): boolean {
  return storageClass !== StorageClass.UniformConstant && !index.decoration(id, Decoration.Constant);
}

function addressOfVariable(context: FunctionContext, instruction: SpirvInstruction, type: SpirvType): Instr {
  const { index } = context;
  const { id, operands } = instruction;
  const name = index.nameOf(id) ?? `variable${id}`;
  const layout = { name, sizeBytes: type.size, alignBytes: declaredAlignment(context, id, type) };
  const mode = modeOf(context, operands[0]);
  if (index.decoration(id, Decoration.BuiltIn) || (mode === 'function_temp' && !index.isGlobal(id))) {
    return privateVariable(context, instruction, layout, type);
  }
  if (index.isImported(id)) throw badInput(`undefined variable '${name}'`, context.position);
  if (mode === 'mem_shared') return context.b.addressOf(moduleVariable(context, id, () => ({ ...layout, mode })));
  if (isWritable(index, instruction)) {
    if (mode !== 'mem_global') throw context.unsupported(`a program-scope variable in private memory (${name})`);
    return initializedData(context, instruction, layout, type, mode);
  }
  return (mode === 'function_temp' ? privateVariable : initializedData)(context, instruction, layout, type);
}

export const VARIABLES: Handlers = {
  [Op.LifetimeStart]: (context, { operands: [id] }) => {
    const variable = context.module.marksDeclarations && context.scalar(id, 'pointer').attrs.variable;
    if (variable && variable.mode === 'function_temp') context.b.intrinsic('debug_mark', [], { variable });
    return [];
  },
  [Op.Variable]: (context, instruction, type) => {
    context.expect(type.kind === 'pointer');
    if (type.element.feature) throw context.unsupported(type.element.feature);
    return [addressOfVariable(context, instruction, type.element)];
  },
};
