/** Every overload that clang's `opencl-c.h` declares for the features that we claim, each in a kernel of its own. */

import { dispatch } from '../../../src/entries/sim.ts';
import { readClangHeader } from '../../../src/frontend/clang/yowasp-package.ts';
import { CompileError } from '../../../src/support/errors.ts';
import { compileKernels, compileSource } from './kernels.ts';

const LEFT_OUT = /image|sampler_t|reserve_id_t|ndrange_t|queue_t|clk_event_t|printf/;

/** The declarations go through the preprocessor as one long string, so our own macros choose among them. */
export async function listOverloads(flags) {
  const pieces = readClangHeader('opencl-c.h')
    .replace(/\/\*[\s\S]*?\*\/|\/\/.*|\\\n/g, '')
    .split(/^\s*(#.*)$/m)
    .filter((piece) => !/^#\s*(include|pragma)/.test(piece))
    .map((piece) => (piece.startsWith('#') ? piece : JSON.stringify(piece.replace(/\s+/g, ' '))));
  const { llvm } = await compileSource(
    `#undef _OPENCL_H_\nconstant char declarations[] =\n${pieces.join('\n')}\n;`,
    flags,
  );
  return /@declarations = .* c"(.*);/
    .exec(llvm)[1]
    .replace(/\b__(ovld|conv|purefn|cnfn)\b/g, '')
    .split(';')
    .filter((text) => !LEFT_OUT.test(text))
    .map((text) => {
      const [, result, name, list] = /^\s*(.*?)\s*(\w+)\s*\((.*)\)\s*$/.exec(text.replace(/ +/g, ' '));
      return { result, name, parameters: /^(void)?$/.test(list) ? [] : list.split(',').map(typeOfParameter) };
    });
}

function typeOfParameter(text) {
  const words = text
    .replace(/unsigned /, 'u')
    .replaceAll('__', '')
    .match(/\w+|\*/g);
  const typeAt = words.findIndex((word) => !/^(const|volatile|global|local|private|constant|generic)$/.test(word));
  return [...words.slice(0, typeAt + 1), ...(words.includes('*') ? ['*'] : [])].join(' ');
}

export const describeOverload = ({ name, parameters }) => `${name}(${parameters.join(', ')})`;

function argument(type, i) {
  if (type === 'event_t') return '0';
  if (type === 'event_t *') return '(event_t *)own';
  if (!type.endsWith('*')) return `((global ${type.replace('const', '')} *)in)[id + ${i}]`;
  const space = /global|local|private|constant/.exec(type)?.[0];
  // Only at run time is it known where a generic pointer points.
  const anywhere = 'in[0].x ? (void *)own : in[0].y ? (void *)tile : (void *)in';
  return `(${type})(${{ global: 'in', local: 'tile', private: 'own', constant: 'table' }[space] ?? anywhere})`;
}

function kernelSource({ result, name, parameters }, i) {
  const args = parameters.map(argument);
  // The size of a cluster is a constant.
  const call = `${name}(${(name.includes('clustered') ? args.with(-1, '4u') : args).join(', ')})`;
  return `kernel void k${i}(global long16 *out, global long16 *in, constant long16 *table, local long16 *tile) {
    size_t id = get_global_id(0);
    long16 own[1] = {0};
    ${/^(void|event_t)$/.test(result) ? call : `((global ${result} *)out)[id] = ${call}`};
    ${call.includes('own') ? 'out[id + 8] = own[0];' : ''}
  }`;
}

/** Compiles each overload and runs it on zeros. Returns a line for each that fails. */
export async function checkOverloads(overloads, options) {
  const failure = (overload, error) =>
    `${describeOverload(overload)}: ${error instanceof CompileError ? error.message : error.stack}`;
  const kernelNamed = await compileKernels(overloads.map(kernelSource).join('\n'), options).catch((error) => error);
  if (kernelNamed instanceof Error) {
    if (overloads.length === 1) return [failure(overloads[0], kernelNamed)];
    const half = overloads.length >> 1;
    const first = await checkOverloads(overloads.slice(0, half), options);
    return [...first, ...(await checkOverloads(overloads.slice(half), options))];
  }
  return overloads.flatMap((overload, i) => {
    const buffers = [0, 1, 2].map(() => ({ buffer: new Uint8Array(2048) }));
    try {
      dispatch(kernelNamed(`k${i}`), { global: [8], local: [8], args: [...buffers, { local: 2048 }] });
      return [];
    } catch (error) {
      return [failure(overload, error)];
    }
  });
}
