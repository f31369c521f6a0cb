/** Programs whose halves come from different compilers. */

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { compile } from '../../src/driver/compile.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { link } from '../../src/spirv/link.ts';
import { reflect } from '../../src/spirv/reflect.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { save, validate } from '../spirv/tools.ts';
import { oracleTest } from '../support/oracle.ts';
import { PRODUCERS } from './producers.ts';

const [MAIN, SHAPES] = ['main.cl', 'shapes.cl'].map((name) => fileURLToPath(new URL(name, import.meta.url)));
const options = ['-cl-std=CL2.0'];
const ours = async (file) => writeSpirv((await compileToSpirv({ files: [file], flags: options })).module);

const COUNT = 4;
/** The columns are those of main.cl. */
const EXPECTED = [
  [20, 1000, 2, 12, 3, 10, 107, 5, 41],
  [22, 1001, 3, 16, 4, 20, 108, 6, 52],
  [24, 1002, 5, 20, 5, 30, 109, 7, 3],
  [26, 1003, 7, 24, 6, -1, 110, 8, 4],
];

async function expectToRun(file, linked = []) {
  const built = await compile({ files: [file], link: linked, flags: options, platform: 'dg2', cache: false });
  validate(built.spirv);
  const out = new Int32Array(EXPECTED.flat().length);
  dispatch(built.kernels.measure, { global: [COUNT], args: [{ buffer: out }] });
  expect([...out]).toEqual(EXPECTED.flat());
}

oracleTest('spirv-val', 'two sources link and run', () => expectToRun(MAIN, [SHAPES]));

oracleTest('spirv-val', 'a library with open imports links again, in either order', async () => {
  const [main, shapes] = [link([await ours(MAIN)], { createLibrary: true }), await ours(SHAPES)];
  validate(main);
  await expectToRun(save(link([main, shapes])));
  await expectToRun(save(link([shapes, main])));
});

for (const { name, tools, compile: produce } of PRODUCERS) {
  const producerTest = (title, body) => oracleTest([...tools, 'spirv-val'], title, body);
  const theirs = (file) => save(produce({ file, options: [...options, '-DLENGTH=4'] }));

  producerTest(`our kernel calls a module from ${name}`, () => expectToRun(MAIN, [theirs(SHAPES)]));

  producerTest(`a kernel from ${name} calls ours, and keeps its interface`, async () => {
    const main = theirs(MAIN);
    await expectToRun(main, [SHAPES]);
    expect(reflect(readFileSync(main), 'measure').entryPoints).toMatchObject([
      { stage: 'kernel', args: [{ type: expect.stringMatching(/^u?int\*$/), addressSpace: 'global' }] },
    ]);
    await expect(
      compile({ files: [main], link: [SHAPES], entry: 'mesure', platform: 'adl', cache: false }),
    ).rejects.toThrow("kernel entry point 'mesure' not found; the kernels are: measure");
  });
}
