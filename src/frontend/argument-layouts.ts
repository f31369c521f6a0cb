/** The layouts of kernel arguments: from the names of their types, or for structs from debug information. */

import type { ScalarName, ValueLayout } from '../kernel/kernel.ts';
import type { LlvmFunction, LlvmModule } from './llvm/ir.ts';
import type { Metadata, MetadataNode } from './llvm/metadata.ts';

const SCALAR_SIZES: Record<ScalarName, number> = {
  char: 1,
  uchar: 1,
  short: 2,
  ushort: 2,
  int: 4,
  uint: 4,
  long: 8,
  ulong: 8,
  half: 2,
  float: 4,
  double: 8,
};

const NAMED_TYPE =
  /^(?:_Atomic\()?(u?(?:char|short|int|long)|half|float|double)\)?(?: __attribute__\(\(ext_vector_type\((\d+)\)\)\))?\*?$/;
const OPAQUE_TYPE = /^(void\*|image\w+_t|sampler_t|queue_t)$/;

const scalarLayout = (scalar: ScalarName): ValueLayout => ({ kind: 'scalar', scalar, size: SCALAR_SIZES[scalar] });

function vectorLayout(scalar: ScalarName, length: number): ValueLayout {
  return { kind: 'vector', scalar, length, size: SCALAR_SIZES[scalar] * (length === 3 ? 4 : length) };
}

function layoutOfName(name: string): ValueLayout | undefined {
  if (OPAQUE_TYPE.test(name)) return { kind: 'opaque', size: 0 };
  const [, scalar, length] = NAMED_TYPE.exec(name) ?? [];
  if (!scalar) return undefined;
  return length ? vectorLayout(scalar as ScalarName, Number(length)) : scalarLayout(scalar as ScalarName);
}

const kernelsOf = (llvm: LlvmModule): LlvmFunction[] =>
  [...llvm.functions.values()].filter((fn) => fn.isKernel && fn.readBody);

/** Undefined if some argument is a struct, or has another type whose name does not give its layout. */
export function layoutsFromTypeNames(llvm: LlvmModule): Map<string, ValueLayout[]> | undefined {
  const layouts = new Map<string, ValueLayout[]>();
  for (const kernel of kernelsOf(llvm)) {
    const found = llvm.metadata.items(kernel.attachments.get('kernel_arg_base_type')).map(layoutOfName);
    if (!found.every((layout) => layout !== undefined)) return undefined;
    layouts.set(kernel.name, found);
  }
  return layouts;
}

const bytesOf = (node: MetadataNode, field: string): number => Number(node.fields.get(field) ?? 0) / 8;

function basicLayout(type: MetadataNode): ValueLayout {
  const size = bytesOf(type, 'size');
  const encoding = type.fields.get('encoding') ?? '';
  const integer = { 1: 'char', 2: 'short', 4: 'int', 8: 'long' }[size];
  const signed = encoding.startsWith('DW_ATE_signed');
  const scalar =
    encoding === 'DW_ATE_float'
      ? { 2: 'half', 4: 'float', 8: 'double' }[size]
      : integer && (signed ? integer : `u${integer}`);
  return scalar ? scalarLayout(scalar as ScalarName) : { kind: 'opaque', size };
}

/** A layout is written out as a tree, which a few nested structs could make enormous. */
const MAX_FIELDS = 1000;

class DebugTypes {
  private readonly metadata: Metadata;
  private fieldsLeft = MAX_FIELDS;

  constructor(metadata: Metadata) {
    this.metadata = metadata;
  }

  /** Looks through typedefs, qualifiers and enums. */
  private underlying(reference: string | undefined): MetadataNode | undefined {
    let type = this.metadata.follow(reference);
    while (type && /typedef|const|volatile|restrict|atomic|enumeration/.test(type.fields.get('tag') ?? '')) {
      type = this.metadata.follow(type.fields.get('baseType'));
    }
    return type;
  }

  private elements(type: MetadataNode): MetadataNode[] {
    return (this.metadata.follow(type.fields.get('elements'))?.items ?? []).flatMap(
      (item) => this.metadata.follow(item) ?? [],
    );
  }

  /** Of the argument, or of what it points to. */
  argumentLayout(reference: string): ValueLayout {
    const type = this.underlying(reference);
    return this.layout(type?.fields.get('tag') === 'DW_TAG_pointer_type' ? type.fields.get('baseType') : reference);
  }

  private layout(reference: string | undefined): ValueLayout {
    const type = this.underlying(reference);
    if (!type) return { kind: 'opaque', size: 0 };
    if (type.kind === 'DIBasicType') return basicLayout(type);
    const tag = type.fields.get('tag');
    const size = bytesOf(type, 'size');
    if (tag === 'DW_TAG_pointer_type') return scalarLayout('ulong');
    if (tag === 'DW_TAG_array_type') return this.arrayLayout(type);

    const members = this.elements(type).filter((member) => member.fields.get('tag') === 'DW_TAG_member');
    this.fieldsLeft -= members.length;
    if (members.length === 0 || this.fieldsLeft < 0) return { kind: 'opaque', size };
    const fields = members.flatMap((member) => {
      const [name, offset] = [member.fields.get('name'), bytesOf(member, 'offset')];
      const layout = this.layout(member.fields.get('baseType'));
      if (name) return [{ name, offset, layout }];
      // The members of an anonymous struct or union count as its parent's.
      return 'fields' in layout ? layout.fields.map((field) => ({ ...field, offset: offset + field.offset })) : [];
    });
    return { kind: tag === 'DW_TAG_union_type' ? 'union' : 'struct', fields, size };
  }

  private arrayLayout(type: MetadataNode): ValueLayout {
    const element = this.layout(type.fields.get('baseType'));
    const lengths = this.elements(type).map((range) => Math.max(Number(range.fields.get('count')) || 0, 0));
    if (type.fields.get('flags') === 'DIFlagVector' && element.kind === 'scalar')
      return vectorLayout(element.scalar, lengths[0]);
    return lengths.reduceRight<ValueLayout>(
      (inner, length) => ({ kind: 'array', element: inner, length, size: length * inner.size }),
      element,
    );
  }
}

/** `llvm` must have full debug information. */
export function layoutsFromDebugInfo(llvm: LlvmModule): Map<string, ValueLayout[]> {
  const { metadata } = llvm;
  const layouts = new Map<string, ValueLayout[]>();
  for (const kernel of kernelsOf(llvm)) {
    const subprogram = kernel.attachments.get('dbg');
    if (subprogram === undefined) continue;
    const signature = metadata.follow(metadata.node(subprogram).fields.get('type'));
    const [, ...parameters] = metadata.follow(signature?.fields.get('types'))?.items ?? [];
    layouts.set(
      kernel.name,
      parameters.map((parameter) => new DebugTypes(metadata).argumentLayout(parameter)),
    );
  }
  return layouts;
}
