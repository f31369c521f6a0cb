import { expect, test } from 'vitest';
import { flattenIfs } from '../../../src/middle/opt/opt-flatten-ifs.ts';
import { optHoistCommon } from '../../../src/middle/opt/opt-hoist-common.ts';
import { optimize } from '../../../src/middle/opt/optimize.ts';
import { cloneShader } from '../../../src/nir/clone.ts';
import { alignmentOf } from '../../../src/nir/instr.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { lowerForTarget } from '../../../src/pipeline/nir-stages.ts';
import { setupFor } from '../../support/compile.ts';
import { randomKernel, resultOf } from '../../support/random-nir.ts';

const PROGRAMS = Number(process.env.NIR_PROGRAMS ?? 100);
const FOR_SIZE = { flattenIfs: (fn) => flattenIfs(fn, 16), optHoistCommon };

/** Breaches of what `lowerForTarget` promises the back end. */
function leftovers(shader, { hasIntegerDivision }) {
  const found = [];
  forEachInstr(shader.entry.body, (instr) => {
    const { op, srcs, info, attrs } = instr;
    const widths = [instr, ...srcs].map(({ bitSize }) => bitSize);
    const isWordOrBoolean = widths.every((bits) => bits === 1 || bits === 32);
    const converts = /^(u2u|i2i32)/.test(op) && widths.includes(32) && !widths.includes(64);
    if ((info.alu || op === 'phi') && !isWordOrBoolean && !converts && !/pack_64|^pack_32/.test(op)) found.push(op);
    if (/unpack_64/.test(op) || (/div|mod|rem/.test(op) && !hasIntegerDivision)) found.push(op);
    if (!/^(load|store)_(global|shared|scratch)$/.test(op)) return;
    const { bitSize, components } = op.startsWith('load') ? instr : srcs[0];
    const needed = components > 1 ? 4 : op.endsWith('scratch') ? bitSize / 8 : 1;
    if (bitSize > 32 || (components > 1 && bitSize < 32) || alignmentOf(attrs) < needed) found.push(op);
  });
  return found;
}

test('optimising and lowering keep the results of random programs', () => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const original = randomKernel(seed);
    validateNir(original, `generating ${seed}`);
    const shader = cloneShader(original);
    const expected = [1, 2].map((input) => resultOf(original, input));
    const isSame = () =>
      expected.every((bytes, i) => {
        const actual = resultOf(shader, i + 1);
        return actual.size === bytes.size && [...bytes].every(([address, byte]) => actual.get(address) === byte);
      });
    // Only functions far larger than these get the extra passes by themselves.
    optimize(shader.entry, shader, { validate: true }, seed % 3 ? {} : FOR_SIZE);
    expect(isSame(), `optimised ${seed}`).toBe(true);
    const setup = setupFor(shader, seed % 2 ? 'adl' : 'dg2', 16);
    lowerForTarget(shader, setup, { validate: true });
    expect(isSame(), `lowered ${seed}`).toBe(true);
    expect(leftovers(shader, setup.target), `lowered ${seed}`).toEqual([]);
  }
}, 0);
