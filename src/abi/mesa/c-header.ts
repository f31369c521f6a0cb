/** A kernel as a C header, line for line in the layout of Mesa 24.1's `intel_clc`. */

import type { PushBlock, Reloc } from '../../kernel/kernel.ts';
import { C_IDENTIFIER } from '../../support/c-identifier.ts';
import { invariant } from '../../support/errors.ts';
import { SELF_CONTAINED_TYPES } from './c-header-types.ts';
import type { KernelImage } from './kernel-sha1.ts';

export interface HeaderOptions {
  /** A C identifier: the name of the `struct brw_kernel`, and the start of every other name. */
  prefix: string;
  assembly: string;
  /** Declare the types here, and keep to what both C99 and C++17 have. */
  selfContained?: boolean;
}

const RELOC_TYPES: Record<Reloc['type'], string> = {
  u32: 'BRW_SHADER_RELOC_TYPE_U32',
  movImm: 'BRW_SHADER_RELOC_TYPE_MOV_IMM',
};
const CODE_BYTES_PER_LINE = 16;

const braces = (values: readonly (string | number)[]): string => `{ ${values.join(', ')} }`;

function codeLines(code: Uint8Array): string[] {
  invariant(code.length % 4 === 0, 'the code is not a whole number of dwords');
  const hex = Buffer.from(code).swap32().toString('hex');
  const lines: string[] = [];
  for (let at = 0; at < hex.length; at += 2 * CODE_BYTES_PER_LINE) {
    lines.push(`   ${hex.slice(at, at + 2 * CODE_BYTES_PER_LINE).replace(/.{8}/g, ' 0x$&,')}`);
  }
  return lines;
}

type Members = Record<string, string | number | boolean>;

/** The members of `prog_data` that a header sets. Each group is in the order of the self-contained types. */
function progDataMembers({ progData: data, relocs }: KernelImage, prefix: string): { base: Members; own: Members } {
  return {
    base: {
      nr_params: data.nrParams,
      stage: 'MESA_SHADER_COMPUTE',
      curb_read_length: data.curbReadLength,
      total_scratch: data.totalScratch,
      total_shared: data.totalShared,
      program_size: data.programSize,
      const_data_size: data.constDataSize,
      const_data_offset: data.constDataOffset,
      num_relocs: relocs.length,
      relocs: `${prefix}_relocs`,
      uses_atomic_load_store: data.usesAtomicLoadStore,
    },
    own: {
      local_size: braces(data.localSize),
      prog_offset: braces(data.progOffset),
      prog_mask: data.progMask,
      prog_spilled: data.progSpilled,
      uses_barrier: data.usesBarrier,
      uses_num_work_groups: data.usesNumWorkGroups,
    },
  };
}

const pushMembers = ({ dwords, regs, size }: PushBlock): Members => ({ dwords, regs, size });

function kernelInitializer(kernel: KernelImage, prefix: string, selfContained: boolean | undefined): string[] {
  const { base, own } = progDataMembers(kernel, prefix);
  const [perThread, crossThread] = [kernel.progData.push.perThread, kernel.progData.push.crossThread].map(pushMembers);
  const outer = {
    args_size: kernel.argsSize,
    arg_count: kernel.args.length,
    args: `${prefix}_args`,
    code: `${prefix}_code`,
  };

  const named = (start: string, members: Members): string[] =>
    Object.entries(members).map(([name, value]) => `${start}${name} = ${value},`);
  const byName = [
    '   .prog_data = {',
    ...named('      .base.', base),
    ...named('      .', own),
    ...named('      .push.per_thread.', perThread),
    ...named('      .push.cross_thread.', crossThread),
    '   },',
    ...named('   .', outer),
  ];
  if (!selfContained) return byName;

  const listed = (members: Members): string => Object.values(members).join(', ');
  return [
    '#if defined(__cplusplus) && defined(CLC_KERNEL_TYPES) /* C++ has no designators like those below. */',
    `   { { ${listed(base)} },`,
    `     ${listed(own)}, { { ${listed(crossThread)} }, { ${listed(perThread)} } } },`,
    `   ${listed(outer)},`,
    '#else',
    ...byName,
    '#endif',
  ];
}

export function cHeader(kernel: KernelImage & { sha1: string }, options: HeaderOptions): string {
  const { prefix, assembly, selfContained } = options;
  invariant(C_IDENTIFIER.test(prefix), 'the prefix is not a C identifier');
  const table = (type: string, name: string, rows: (string | number)[][], zeros: string): string[] => [
    `static const struct ${type} ${prefix}_${name}[] = {`,
    ...rows.map((row) => `   ${braces(row)},`),
    ...(rows.length === 0 && selfContained ? [`   {${zeros}}, /* Unused: ISO C has no empty arrays. */`] : []),
    '};',
  ];
  const relocRows = kernel.relocs.map(({ id, type, offset, delta }) => [id, RELOC_TYPES[type], offset, delta]);
  const argRows = kernel.args.map(({ offset, size }) => [offset, size]);
  return [
    selfContained ? SELF_CONTAINED_TYPES : '#include "intel/compiler/brw_kernel.h"\n',
    ...table('brw_shader_reloc', 'relocs', relocRows, `0, ${RELOC_TYPES.u32}, 0, 0`),
    ...table('brw_kernel_arg_desc', 'args', argRows, '0, 0'),
    '',
    '#if 0  /* BEGIN KERNEL ASSEMBLY */',
    '',
    assembly,
    '#endif /* END KERNEL ASSEMBLY */',
    `static const uint32_t ${prefix}_code[] = {`,
    ...codeLines(kernel.code),
    '};',
    `static const struct brw_kernel ${prefix} = {`,
    ...kernelInitializer(kernel, prefix, selfContained),
    '};',
    // Mesa's form defines an external symbol, so only one file of a program can include it.
    `${selfContained ? `static const char ${prefix}_sha1[]` : `const char *${prefix}_sha1`} = "${kernel.sha1}";`,
    '',
  ].join('\n');
}
