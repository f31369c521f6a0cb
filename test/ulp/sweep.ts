import { compileKernels, launch } from '../middle/builtins/kernels.ts';
import { ulpError } from './mpfr.ts';
import { samples } from './samples.ts';

function kernelSource(type, code, i) {
  return `kernel void k${i}(global ${type} *out, global ${type} *xs, global ${type} *ys, global ${type} *zs, global int *ns) {
    size_t id = get_global_id(0);
    ${type} x = xs[id], y = ys[id], z = zs[id], w;
    int n = ns[id], k;
    out[id] = ${code};
  }`;
}

/** Compiles the functions for one type, and returns a map from each to a getter of its kernel. */
export async function compileFunctions(functions, type, platform) {
  const kernels = new Map();
  for (const flags of new Set(functions.map((each) => each.flags))) {
    const group = functions.filter((each) => each.flags === flags);
    const kernelNamed = await compileKernels(group.map(({ code }, i) => kernelSource(type, code, i)).join('\n'), {
      platform,
      flags,
    });
    for (const [i, each] of group.entries()) kernels.set(each, () => kernelNamed(`k${i}`));
  }
  return kernels;
}

function isEven(value, format) {
  return (new Uint8Array(format.pack([value]).buffer)[0] & 1) === 0;
}

/** Runs one function on special and random arguments, and returns its worst result. */
export function sweep(fn, kernel, format, count, seed) {
  const inputs = samples(format, fn, count, seed);
  const column = (name) => inputs.map((sample) => sample[name]);
  const out = format.pack(column('x'));
  launch(kernel, inputs.length, [
    out,
    ...['x', 'y', 'z'].map((name) => format.pack(column(name))),
    Int32Array.from(column('n')),
  ]);

  const limit = fn.limits[format.name];
  // Enough to hold any sum of doubles, where a tie must be told from a near miss.
  const bits = limit <= 0.5 ? 4400 : 2 * format.precision + 32;
  let worst = { ulps: -1 };
  for (const [i, got] of format.unpack(out).entries()) {
    const sample = inputs[i];
    let ulps = ulpError(got, () => fn.reference(sample, format), format, bits);
    const isWrongTie = limit === 0.5 && ulps === 0.5 && !isEven(got, format);
    // The specification lists exact results for zeros and infinities, such as cos(0) = 1.
    const isWrongSpecial = ulps >= 1 && fn.uses.some((name) => sample[name] === 0 || !Number.isFinite(sample[name]));
    if (isWrongTie || (isWrongSpecial && fn.name !== 'hypot')) ulps = Number.POSITIVE_INFINITY;
    if (ulps > worst.ulps) worst = { ulps, got, ...Object.fromEntries(fn.uses.map((name) => [name, sample[name]])) };
  }
  return { ...worst, limit };
}
