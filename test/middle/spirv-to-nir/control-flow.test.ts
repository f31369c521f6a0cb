import fc from 'fast-check';
import { expect, test } from 'vitest';
import { structurize } from '../../../src/middle/spirv-to-nir/control-flow/structurize.ts';
import { spirvToNir } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { interpret } from '../../support/interpret.ts';
import { graphKernel } from './graphs.ts';

const ENOUGH = new Error('the trace is long enough');

function traceOf(shader, seed, limit) {
  const trace = [];
  const intrinsics = {
    load_kernel_input: () => BigInt(seed),
    deref_cast: (_, [address]) => address,
    store_deref: (_, [, value]) => {
      if (trace.push(Number(value)) === limit) throw ENOUGH;
    },
  };
  try {
    interpret(shader, { intrinsics });
  } catch (error) {
    if (error !== ENOUGH) throw error;
  }
  return trace;
}

function expectSameBehaviour(graph, options, limit = 60) {
  const { module, expectedTrace } = graphKernel(graph, options);
  const { shader } = spirvToNir(module, 'main');
  validateNir(shader);
  for (const seed of [1, 2, 3, 4]) expect(traceOf(shader, seed, limit)).toEqual(expectedTrace(seed, limit));
  return shader;
}

/** The structure in one line: numbers are blocks, and `flag` marks a test that the graph did not have. */
function outline(graph, weight = Number.POSITIVE_INFINITY) {
  const show = (statements) =>
    statements
      .map((each) => {
        if (each.kind === 'loop') return `loop(${show(each.body)})`;
        if (each.kind !== 'if') return each.block ?? 'break';
        return `${each.condition.kind === 'branch' ? 'if' : each.condition.kind}(${each.branches.map(show).join('|')})`;
      })
      .join(' ');
  return show(structurize({ successors: graph, weights: graph.map(() => weight) }));
}

test.each([
  ['if and else', [[1, 2], [3], [3], []], '0 if(1|2) 3'],
  ['early return', [[3, 1], [3, 2], [3], []], '0 if(|1 if(|2)) 3'],
  ['while', [[1], [2, 3], [1], []], '0 loop(1 if(|break) 2) 3'],
  ['do-while', [[1], [1, 2], []], '0 loop(1 if(|break)) 2'],
  ['continue and break', [[1], [2, 5], [1, 3], [5, 4], [1], []], '0 loop(1 if(|break) 2 if(|3 if(break|) 4)) 5'],
  ['nested loops', [[1], [2], [2, 3], [1, 4], []], '0 loop(1 loop(2 if(|break)) 3 if(|break)) 4'],
  ['a && b with an else', [[1, 3], [2, 3], [4], [4], []], '0 if(1 if(2|)|) flag(3|) 4'],
  ['two ways into a loop', [[1, 2], [2], [1, 3], []], '0 if(|) loop(flag(1|) 2 if(|break)) 3'],
  [
    'a loop around one entry of another',
    [[1, 3], [2], [2, 3], [1, 4], []],
    '0 if(|) loop(flag(1 loop(2 if(|break))|) 3 if(|break)) 4',
  ],
  ['an entry that repeats itself', [[1, 2], [1, 2], [1, 3], []], '0 if(|) loop(flag(1 if(|)|) flag(2 if(|break)|)) 3'],
  ['an endless loop', [[1], [1]], '0 loop(1 never(break|))'],
])('%s', (_, graph, expected) => {
  expect(outline(graph)).toBe(expected);
  expectSameBehaviour(graph);
});

test('cheap code before a break stays in the loop, but code that needs the lanes together waits for them', () => {
  const graph = [[1], [2, 5], [3, 4], [5], [1], []];
  expect(outline(graph, 1)).toBe('0 loop(1 if(|break) 2 if(3 break|) 4) 5');
  expect(outline(graph)).toBe('0 loop(1 if(|break) 2 if(break|) 4) flag(3|) 5');
});

const randomGraph = fc.integer({ min: 2, max: 24 }).chain((count) => {
  const successorsOf = (block) => {
    const anywhere = fc.integer({ min: 1, max: count - 1 });
    const onward = fc.integer({ min: block + 1, max: block + 4 }).map((next) => Math.min(next, count - 1));
    const target = fc.noBias(fc.oneof(anywhere, onward, onward));
    const lengths = block === count - 1 ? [0] : [1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 5, 9, 0];
    return fc.constantFrom(...lengths).chain((length) => fc.array(target, { minLength: length, maxLength: length }));
  };
  return fc.tuple(...Array.from({ length: count }, (_, block) => successorsOf(block)));
});

test('any graph behaves as before, and no block is copied', () => {
  const property = fc.property(fc.noBias(randomGraph), fc.nat(100), (graph, pick) => {
    const shader = expectSameBehaviour(graph, { pick, heavy: (block) => (block + pick) % 5 === 0 });
    let stores = 0;
    forEachInstr(shader.entry.body, ({ op }) => {
      if (op === 'store_deref') stores++;
    });
    const reached = new Set([0]);
    for (const block of reached) for (const next of graph[block]) reached.add(next);
    expect(stores).toBe(reached.size);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 600) });
});

const LONG = 3000;
test.each([
  ['early exits', (block) => [block + 1, LONG]],
  ['breaks', (block) => [block === LONG - 1 ? 1 : block + 1, LONG]],
  ['overlapping jumps', (block) => [block + 1, Math.min(block + 3, LONG)]],
  ['cases that fall through', (block) => (block ? [block + 1] : Array.from({ length: LONG }, (_, i) => i + 1))],
])('thousands of %s stay shallow and small', (_, successorsOf) => {
  const graph = [...Array.from({ length: LONG }, (_, block) => successorsOf(block)), []];
  const shader = expectSameBehaviour(graph, { uses: graph.map((_, block) => (block ? 0 : -1)) });
  expect(shader.entry.idCount).toBeLessThan(40 * LONG);
});

test('loops nested beyond the limit are refused', () => {
  const depth = 600;
  const headers = Array.from({ length: depth + 1 }, (_, block) => [block + 1]);
  const latches = Array.from({ length: depth }, (_, i) => [depth - i, depth + i + 2]);
  expect(() => outline([...headers, ...latches, []])).toThrow('nesting limit exceeded');
});
