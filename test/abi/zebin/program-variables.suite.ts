import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { kernelNames } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { writeSpirv } from '../../../src/spirv/write-spirv.ts';
import { moduleOf } from '../../middle/spirv-to-nir/kernels.ts';
import { save } from '../../spirv/tools.ts';
import { compileFor } from '../../support/compile.ts';
import { oracleTest, runTool } from '../../support/oracle.ts';
import { zebinsOf } from './kernels.ts';

const LINKED = `
  typedef struct Node { int value; struct Node *next; constant char *name; } Node;
  extern global Node second;
  global Node first = {1, &second, "first"}, second = {2, &first, "second"};
  global Node ring[3] = {{3, ring + 1}, {4, ring + 2}, {5, ring}};
  constant int table[] = {10, 20, 30};
  constant int *global cursor = table + 1;
  global int *constant fixed[] = {&first.value, &ring[2].value};
  kernel void change(global int *out) { second.value += 5; ring[0].next = &first; cursor++; }
  kernel void look(global int *out) {
    Node *node = ring;
    for (int i = 0; i < 4; i++, node = node->next) out[i] = node->value;
    out[4] = first.next->name[1];
    out[5] = cursor - table;
    out[6] = *cursor + *fixed[out[6]];
  }
  kernel void plain(global int *out) { *out = table[*out]; }`;

test.each(['adl', 'dg2'])(
  'variables may point in circles and to constants, and kernels share them on %s',
  async (platform) => {
    const zebinOf = await zebinsOf(LINKED);
    const run = (name, state) => {
      const out = new Int32Array(7).fill(1);
      dispatch(zebinOf(name, platform), { global: [1], args: { out }, state });
      return [...out];
    };
    const state = {};
    expect(run('look', state)).toEqual([3, 4, 5, 3, 101, 1, 25]);
    run('change', state);
    expect(run('look', state)).toEqual([3, 1, 7, 1, 101, 2, 35]);
  },
);

test("Mesa's ABI refuses only the kernels that reach a writable variable", async () => {
  const module = await moduleOf(LINKED);
  expect(kernelNames(module)).toEqual(['change', 'look', 'plain']);
  expect(compileFor(module, 'plain', 'adl').name).toBe('plain');
  expect(() => compileFor(module, 'change', 'adl')).toThrow(/:9:.*variables \('second'\).*abi=zebin/);
});

oracleTest('spirv-val', 'a circle of initialisers is valid SPIR-V', async () => {
  expect(runTool('spirv-val', [save(writeSpirv(await moduleOf(LINKED)))]).stderr).toBe('');
});
