import { expect, test } from 'vitest';
import { countLoop, unroll } from '../../../src/middle/opt/counted-loops.ts';
import { Builder } from '../../../src/nir/builder.ts';
import { cloneShader } from '../../../src/nir/clone.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { applyReplacements, forEachNode } from '../../../src/nir/walk.ts';
import { randomKernel, resultOf } from '../../support/random-nir.ts';

function unrollOne(fn) {
  const lists = [fn.body];
  forEachNode(fn.body, (node) => lists.push(...[node.body, node.thenList, node.elseList].filter(Boolean)));
  for (const list of lists) {
    const b = new Builder(fn, list);
    for (const [i, node] of list.entries()) {
      const counted = node.kind === 'loop' && countLoop(b, node, 8);
      if (!counted) continue;
      const [, next, ...rest] = list.splice(i);
      unroll(b, counted, next);
      list.push(...rest);
      applyReplacements(fn);
      return true;
    }
  }
  return false;
}

test('unrolling keeps the results of random programs', () => {
  let unrolled = 0;
  for (let seed = 0; seed < 100; seed++) {
    const original = randomKernel(seed);
    const shader = cloneShader(original);
    for (; unrollOne(shader.entry); unrolled++) validateNir(shader, `unrolling ${seed}`);
    expect([...resultOf(shader, 1)], `seed ${seed}`).toEqual([...resultOf(original, 1)]);
  }
  expect(unrolled).toBeGreaterThan(100);
});
