import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cHeader } from '../../../src/abi/mesa/c-header.ts';
import { kernelSha1 } from '../../../src/abi/mesa/kernel-sha1.ts';
import { identifierPart } from '../../../src/support/c-syntax.ts';
import { oracleTest, runTool, tempFolder } from '../../support/oracle.ts';

const image = {
  code: Uint8Array.from({ length: 24 }, (_, i) => i),
  argsSize: 12,
  args: [
    { offset: 0, size: 8 },
    { offset: 8, size: 4 },
  ],
  relocs: [
    { id: 1, type: 'movImm', offset: 16, delta: 0 },
    { id: 0, type: 'u32', offset: 4, delta: 8 },
  ],
  progData: {
    nrParams: 12,
    curbReadLength: 2,
    totalScratch: 1024,
    totalShared: 256,
    programSize: 24,
    constDataSize: 8,
    constDataOffset: 16,
    usesAtomicLoadStore: false,
    localSize: [8, 4, 1],
    progOffset: [0, 64, 128],
    progMask: 6,
    progSpilled: 4,
    usesBarrier: true,
    usesNumWorkGroups: false,
    push: { perThread: { dwords: 4, regs: 1, size: 32 }, crossThread: { dwords: 9, regs: 2, size: 64 } },
  },
};
const kernel = { ...image, sha1: kernelSha1(image) };

test("the header has intel_clc's layout", () => {
  expect(cHeader(kernel, { prefix: 'k', assembly: 'nop\n' })).toMatchInlineSnapshot(`
    "#include "intel/compiler/brw_kernel.h"

    static const struct brw_shader_reloc k_relocs[] = {
       { 1, BRW_SHADER_RELOC_TYPE_MOV_IMM, 16, 0 },
       { 0, BRW_SHADER_RELOC_TYPE_U32, 4, 8 },
    };
    static const struct brw_kernel_arg_desc k_args[] = {
       { 0, 8 },
       { 8, 4 },
    };

    #if 0  /* BEGIN KERNEL ASSEMBLY */

    nop

    #endif /* END KERNEL ASSEMBLY */
    static const uint32_t k_code[] = {
        0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c,
        0x13121110, 0x17161514,
    };
    static const struct brw_kernel k = {
       .prog_data = {
          .base.nr_params = 12,
          .base.stage = MESA_SHADER_COMPUTE,
          .base.curb_read_length = 2,
          .base.total_scratch = 1024,
          .base.total_shared = 256,
          .base.program_size = 24,
          .base.const_data_size = 8,
          .base.const_data_offset = 16,
          .base.num_relocs = 2,
          .base.relocs = k_relocs,
          .base.uses_atomic_load_store = false,
          .local_size = { 8, 4, 1 },
          .prog_offset = { 0, 64, 128 },
          .prog_mask = 6,
          .prog_spilled = 4,
          .uses_barrier = true,
          .uses_num_work_groups = false,
          .push.per_thread.dwords = 4,
          .push.per_thread.regs = 1,
          .push.per_thread.size = 32,
          .push.cross_thread.dwords = 9,
          .push.cross_thread.regs = 2,
          .push.cross_thread.size = 64,
       },
       .args_size = 12,
       .arg_count = 2,
       .args = k_args,
       .code = k_code,
    };
    const char *k_sha1 = "137515e59807aab463af836c51bed78f2b29d824";
    "
  `);
});

test('the hash depends on every number that the header holds', () => {
  const hashes = [kernel.sha1];
  const copy = structuredClone(image);
  const changeEach = (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'object') {
        changeEach(value);
        continue;
      }
      holder[key] = { number: value + 1, boolean: !value, string: value === 'u32' ? 'movImm' : 'u32' }[typeof value];
      hashes.push(kernelSha1(copy));
      holder[key] = value;
    }
  };
  changeEach(copy);
  expect(hashes.length).toBeGreaterThan(60);
  expect(new Set(hashes).size).toBe(hashes.length);
});

test('no name can leave its identifier', () => {
  expect(identifierPart('a-b.c')).toBe('a_b_c');
  expect(identifierPart('é";\n*/')).toBe('_xe9_x22_x3b_xa_x2a_x2f');
  expect(() => cHeader(kernel, { prefix: 'k; int main', assembly: '' })).toThrow('not a C identifier');
});

/** Each number that a header sets by name, and its value. */
const NUMBERS = [
  ...cHeader(kernel, { prefix: 'a', assembly: '' }).matchAll(/^( +)\.(\S+) = (?:\{ )?(\d+|true|false)/gm),
];
const MEMBERS = NUMBERS.map(
  ([text, indent, name]) => `${indent.length > 3 ? 'prog_data.' : ''}${name}${text.includes('{') ? '[0]' : ''}`,
);

oracleTest(['cc', 'c++'], 'self-contained headers are C99 and C++17 with the same values, and combine', () => {
  const folder = tempFolder();
  const options = { assembly: '(f0.0) mov r1 r2 {$0.dst}\n', selfContained: true };
  const files = {
    'a.h': cHeader(kernel, { ...options, prefix: 'a' }),
    'b.h': cHeader({ ...kernel, relocs: [], args: [] }, { ...options, prefix: 'b' }),
    'other.c': '#include "a.h"\nconst char *hash(void) { return a.arg_count ? a_sha1 : ""; }\n',
    'main.c': `#include <stdio.h>
      #include "a.h"
      #include "b.h"
      const char *hash(void);
      int main(void) {
        printf("%d %u %u %u %s", a.args[1].offset, a.prog_data.base.relocs[1].delta, b.prog_data.base.num_relocs,
          ((const unsigned char *)b.code)[23], hash());
        ${MEMBERS.map((member) => `printf(" %u", (unsigned)a.${member});`).join('')}
      }\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const values = NUMBERS.map(([, , , value]) => Number(JSON.parse(value))).join(' ');
  for (const [compiler, std] of [
    ['cc', 'c99'],
    ['c++', 'c++17'],
  ]) {
    const flags = [`-std=${std}`, '-pedantic-errors', '-Wall', '-Wextra', '-Werror'];
    runTool(compiler, [...flags, 'main.c', 'other.c'], { cwd: folder });
    expect(runTool(join(folder, 'a.out'), []).stdout).toBe(`8 8 0 23 ${kernel.sha1} ${values}`);
  }
});
