/** A kernel's arguments: where they lie in the push data, how they are described to users, and loading them. */

import { isLayout } from '../../kernel/is-layout.ts';
import type { AddressSpace, KernelArg, ScalarName, ValueLayout } from '../../kernel/kernel.ts';
import type { Instr } from '../../nir/instr.ts';
import { FunctionParameterAttribute, StorageClass } from '../../spirv/enums.ts';
import { argumentSpellings } from '../../spirv/kernel-notes.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { ADDRESS_SPACES, typeName } from '../../spirv/type-name.ts';
import { alignUp } from '../../support/align-up.ts';
import { checkLimit } from '../../support/limits.ts';
import type { FunctionContext } from './function-context.ts';
import { declareImage, declareSampler } from './instructions/images.ts';
import { modeOf, pointerInto } from './instructions/pointers.ts';
import { declaredAlignment } from './instructions/variables.ts';
import type { ModuleIndex } from './module-index.ts';
import { featureOfTypeName } from './refusals.ts';
import { forEachLeaf, type SpirvType } from './types.ts';

const INTEGERS: Record<number, ScalarName> = { 1: 'uchar', 8: 'uchar', 16: 'ushort', 32: 'uint', 64: 'ulong' };
const FLOATS: Record<number, ScalarName> = { 16: 'half', 32: 'float', 64: 'double' };
const SIGNED_TYPE = /^(char|short|int|long)\d*\*?$/;

const HANDLE_TYPE = /^(image[123]d\w*_t|sampler_t)$/;
/** Types can share parts, so a small module can describe a huge one. */
const MAX_DESCRIBED_FIELDS = 4096;

/** What SPIR-V itself says of a type: no field names, no unions, and no signs but those of `spelling`. */
function layoutOf(outer: SpirvType, spelling: string): ValueLayout {
  let fieldCount = 0;
  const scalarName = ({ kind, bitSize }: SpirvType): ScalarName =>
    kind === 'float' ? FLOATS[bitSize] : ((SIGNED_TYPE.exec(spelling)?.[1] as ScalarName) ?? INTEGERS[bitSize]);
  const describe = (type: SpirvType): ValueLayout => {
    const { kind, size, length, element } = type;
    fieldCount += type.fields.length;
    if (kind === 'void' || kind === 'opaque' || fieldCount > MAX_DESCRIBED_FIELDS) return { kind: 'opaque', size };
    if (kind === 'vector') return { kind, scalar: scalarName(element), length, size };
    if (kind === 'array') return { kind, element: describe(element), length, size };
    if (kind !== 'struct') return { kind: 'scalar', scalar: scalarName(type), size };
    const fields = type.fields.map((field, i) => ({
      name: `field${i}`,
      offset: field.offset,
      layout: describe(field.type),
    }));
    return { kind, fields, size };
  };
  return describe(outer);
}

/** Mesa's size of an argument, which leaves out the padding at its end. */
function usedBytes(layout: ValueLayout): number {
  if (layout.kind === 'vector' && layout.length === 3) return (layout.size / 4) * 3;
  if (layout.kind === 'array' && layout.length > 0)
    return layout.size - layout.element.size + usedBytes(layout.element);
  if (!('fields' in layout)) return layout.size;
  return layout.fields.reduce((end, field) => Math.max(end, field.offset + usedBytes(field.layout)), 0);
}

function declaredLayouts(index: ModuleIndex, kernel: string): ValueLayout[] {
  const text = index.note('kernel_arg_layout', kernel) ?? '[]';
  try {
    const layouts = JSON.parse(text);
    if (layouts.every((layout: ValueLayout) => isLayout(layout))) return layouts;
  } catch {
    // Reported below.
  }
  throw index.invalid(`the argument layouts of '${kernel}' are malformed`);
}

function loadInput({ b }: FunctionContext, base: number, bitSize: number, components: number): Instr {
  return b.intrinsic(
    'load_kernel_input',
    [b.int(0)],
    { base, alignMul: 16, alignOffset: base % 16 },
    bitSize,
    components,
  );
}

/** A kernel may write to a struct that it got by value, so it works on a copy. Padding too may be a union's data. */
function copyInput(context: FunctionContext, name: string, base: number, sizeBytes: number, alignBytes: number): Instr {
  const { b } = context;
  const address = b.addressOf(b.local(name, sizeBytes, alignBytes));
  const unit = [4, 2, 1].find((bytes) => base % bytes === 0 && sizeBytes % bytes === 0)!;
  for (let offset = 0; offset < sizeBytes; offset += unit) {
    const srcs = [b.addOffset(address, offset), loadInput(context, base + offset, unit * 8, 1)];
    b.intrinsic('store_deref', srcs, { mode: 'function_temp', alignMul: Math.min(unit, alignBytes) });
  }
  return address;
}

function loadArgument(context: FunctionContext, id: number, type: SpirvType, base: number): Instr[] {
  const { b, index } = context;
  const values: Instr[] = [];
  forEachLeaf(type, ({ bitSize, length }, offset) => {
    if (bitSize === 1) throw context.unsupported('kernel arguments of type bool');
    values.push(...b.channels(loadInput(context, base + offset, bitSize, length)));
  });
  if (type.kind !== 'pointer') return values;
  const mode = modeOf(context, type.storageClass);
  const { NoAlias, NoWrite } = FunctionParameterAttribute;
  const isUnchanging =
    mode === 'mem_global' && [NoAlias, NoWrite].every((each) => index.hasParameterAttribute(id, each));
  return [pointerInto(b, values[0], isUnchanging ? 'mem_constant' : mode)];
}

/** An image or a sampler, which takes no room among the arguments. */
function bindArgument(
  context: FunctionContext,
  parameter: SpirvInstruction,
  argIndex: number,
  name: string,
): KernelArg {
  const type = context.valueType(parameter.type);
  const { image } = type;
  const handle = image ? declareImage(context, { ...image, argIndex }) : declareSampler(context, { argIndex });
  context.define(parameter.id, type, [handle]);
  return {
    offset: context.module.shader.info.argsSize,
    size: 0,
    name,
    type: typeName(parameter.type, context.index),
    addressSpace: image ? 'global' : 'private',
    layout: { kind: 'opaque', size: 0 },
    ...(image ? { image } : { sampler: true }),
  };
}

/** Defines the parameters of a kernel from its push data, and describes them. */
export function loadKernelArgs(context: FunctionContext, kernel: string, parameters: SpirvInstruction[]): KernelArg[] {
  const { index } = context;
  const { info } = context.module.shader;
  const spellings = argumentSpellings(index.strings.values(), kernel);
  const layouts = declaredLayouts(index, kernel);
  return parameters.map((parameter, i) => {
    context.current = parameter;
    const { id } = parameter;
    const type = context.valueType(parameter.type);
    const isCopied = type.kind === 'pointer' && type.storageClass === StorageClass.Function;
    const isPointer = type.kind === 'pointer' && !isCopied;
    const described = type.kind === 'pointer' ? index.definition(parameter.type).operands[1] : parameter.type;
    const spelling = spellings[i] || `${typeName(described, index)}${isPointer ? '*' : ''}`;
    const name = index.nameOf(id) || `arg${i}`;
    if (type.kind === 'image' || type.kind === 'sampler') return bindArgument(context, parameter, i, name);
    const feature = featureOfTypeName(spelling);
    if (feature) throw context.unsupported(feature);
    if (isPointer && HANDLE_TYPE.test(spelling))
      throw context.unsupported('images and samplers as pointers, which older SPIR-V of ours has; generate it again');

    const passed = isCopied ? context.checkValueType(type.element) : type;
    const align = isCopied ? declaredAlignment(context, id, passed) : passed.align;
    const offset = alignUp(info.argsSize, align);
    info.argsSize = offset + passed.size;
    checkLimit('argumentBytes', info.argsSize, context.position);
    const values = isCopied
      ? [copyInput(context, name, offset, passed.size, align)]
      : loadArgument(context, id, type, offset);
    context.define(id, type, values);

    const layout = layouts[i] ?? layoutOf(index.types.get(described), spelling);
    // Without the source's own layout, what looks like padding may be part of a union.
    const isExact = !isPointer && (i in layouts || passed.kind === 'vector');
    const size = isExact ? Math.min(usedBytes(layout) || passed.size, passed.size) : passed.size;
    const space = isPointer ? ADDRESS_SPACES[type.storageClass] : 'private';
    const addressSpace = (space && space !== 'generic' ? space : 'global') as AddressSpace;
    return { offset, size, name, type: spelling, addressSpace, layout };
  });
}
