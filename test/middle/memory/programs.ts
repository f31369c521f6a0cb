/** Random NIR that reaches a few variables in every way that C allows, and writes all it reads to global memory. */

import { Builder } from '../../../src/nir/builder.ts';
import { NirFunction, Shader } from '../../../src/nir/shader.ts';

export const OUTPUT = 0x7000_0000n;

/** `choices` are random numbers. The kernel's one input decides its branches and run-time offsets. */
export function memoryProgram(choices) {
  let next = 0;
  const below = (count) => choices[next++ % choices.length] % count;
  const oneOf = (list) => list[below(list.length)];
  const shader = new Shader('main');
  shader.entry = shader.addFunction(new NirFunction('main'));
  const b = new Builder(shader.entry);

  const outside = (name, mode, rest) =>
    shader.variables[shader.variables.push({ name, mode, sizeBytes: 64, alignBytes: 8, ...rest }) - 1];
  const table = outside('table', 'mem_constant', { initializer: Uint8Array.from({ length: 64 }, (_, i) => 7 * i + 1) });
  const ones = outside('ones', 'mem_constant', { initializer: new Uint8Array(64).fill(0xff) });
  const links = outside('links', 'mem_constant', {
    initializer: new Uint8Array(64),
    pointers: [table, ones].map((variable, i) => ({ offset: 8 * i, variable, addend: 16 - 8 * i })),
  });
  const writable = [b.local('a', 16, 8), b.local('b', 24, 8), b.local('c', 64, 8), outside('tile', 'mem_shared')];
  const holder = b.local('holder', 8, 8);

  const input = b.intrinsic('load_kernel_input', [b.int(0)], { alignMul: 4 }, 32);
  const runTime = (count) => b.alu('umod', b.alu('ushr', input, below(24)), count);
  const condition = () => b.alu('ieq', runTime(2), 0);
  const load = ({ address, ...attrs }, bitSize, components) =>
    b.intrinsic('load_deref', [address], attrs, bitSize, components);
  const store = ({ address, ...attrs }, value) => b.intrinsic('store_deref', [address, value], attrs);
  const start = (variable) => ({ address: b.addressOf(variable), mode: variable.mode, alignMul: 8 });
  const copy = (to, from, bytes) =>
    b.intrinsic('memcpy_deref', [to.address, from.address, bytes], {
      mode: to.mode,
      alignMul: to.alignMul,
      srcMode: from.mode,
      srcAlignMul: from.alignMul,
    });

  function direct(variables, bytes) {
    const variable = oneOf(variables);
    const alignMul = oneOf([1, 2, 4, 4, 8]);
    const places = Math.floor((variable.sizeBytes - bytes) / alignMul) + 1;
    const index = below(4) ? b.int(below(places)) : runTime(places);
    return {
      address: b.alu('iadd', b.addressOf(variable), b.alu('imul', b.u2u(index, 64), alignMul)),
      mode: variable.mode,
      alignMul,
    };
  }

  const generic = ({ address, mode }) => b.intrinsic('deref_cast', [address], { mode }, 64);

  function pointer(variables, bytes) {
    const kind = below(12);
    if (kind > 2) return direct(variables, bytes);
    const [first, second] = [0, 1].map(() => generic(direct(variables, bytes)));
    if (kind === 0) store(start(holder), first);
    const address = [
      () => load(start(holder), 64),
      () => b.alu('bcsel', condition(), first, second),
      () =>
        b.ifElse(
          condition(),
          () => [first],
          () => [second],
        )[0],
    ][kind]();
    return { address, mode: 'mem_generic', alignMul: 1 };
  }

  function source(bytes) {
    if (below(16)) return pointer(below(4) ? writable : [table, ones, ...writable], bytes);
    const slot = b.alu('imul', b.u2u(below(2) ? b.int(below(2)) : runTime(2), 64), 8);
    const address = load({ ...start(links), address: b.alu('iadd', b.addressOf(links), slot) }, 64);
    return { address, mode: 'mem_constant', alignMul: 8 };
  }

  let outputs = 0;
  const report = (value) =>
    store({ address: b.int(OUTPUT + BigInt(64 * outputs++), 64), mode: 'mem_global', alignMul: 8 }, value);

  function statement(depth, counter, breakIf) {
    const [bitSize, components] = oneOf([
      [8, 1],
      [8, 3],
      [16, 1],
      [16, 2],
      [32, 1],
      [32, 1],
      [32, 4],
      [64, 1],
      [64, 2],
    ]);
    const bytes = (bitSize / 8) * components;
    const value = () =>
      b.u2u(b.alu('imul', b.u2u(b.alu('iadd', counter, below(999)), 64), 0x0123_4567_89ab_cdefn), bitSize);
    const block = (...loop) => Array.from({ length: 1 + below(3) }, () => statement(depth + 1, ...loop));
    const branch = () => {
      block(counter, breakIf);
      return [];
    };
    const kinds = [
      () => store(pointer(writable, bytes), b.vec(Array.from({ length: components }, value))),
      () => store(pointer(writable, bytes), load(source(bytes), bitSize, components)),
      () => report(load(source(bytes), bitSize, components)),
      () =>
        copy(direct(writable.slice(0, 2), 16), direct([table, ones, ...writable.slice(2)], 16), b.u2u(runTime(17), 64)),
      () => copy(direct(writable.slice(2), 15), direct([table, ...writable.slice(0, 2)], 15), b.int(below(16), 64)),
      () =>
        report(
          b.alu(
            'b2i32',
            b.intrinsic('deref_mode_is', [pointer(writable, 1).address], { mode: oneOf(writable).mode }, 1),
          ),
        ),
      () => breakIf?.(condition()),
      () => b.ifElse(condition(), branch, branch),
      () =>
        b.loop([b.int(0)], ([i], leaveIf) => {
          block(b.alu('iadd', counter, i), leaveIf);
          leaveIf(b.alu('uge', i, 2));
          return [b.alu('iadd', i, 1)];
        }),
    ];
    kinds[oneOf([0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, ...(depth < 3 ? [7, 7, 8, 8] : [])])]();
  }

  for (const variable of writable) copy(start(variable), start(oneOf([table, ones])), b.int(variable.sizeBytes, 64));
  for (let count = 1 + below(8); count > 0; count--) statement(0, input);
  for (const variable of writable) report(load(start(variable), 64, 2));
  return shader;
}
