// What iga64 calls a message, from the names of our rows. The current iga64, which reads Xe2, words the sampler's anew.

import { channelMaskOf, channelsIn, isFloatAtomic } from '../../../src/hardware/messages/message.ts';
import { usesLsc } from '../../../src/hardware/messages/sizes.ts';

// biome-ignore format: a table
export const LSC_ATOMIC_NAMES = {
  inc: 'iinc', dec: 'idec', load: 'load', xchg: 'store', add: 'iadd', sub: 'isub', imin: 'smin', imax: 'smax', umin: 'umin', umax: 'umax',
  cmpxchg: 'icas', fadd: 'fadd', fsub: 'fsub', fmin: 'fmin', fmax: 'fmax', fcmpxchg: 'fcas', and: 'and', or: 'or', xor: 'xor',
};
// biome-ignore format: a table
const PORT_ATOMIC_NAMES = {
  inc: 'integer increment', dec: 'integer decrement', xchg: 'store', add: 'integer add', sub: 'integer subtract',
  imin: 'signed-integer min', imax: 'signed-integer max', umin: 'unsigned-integer min', umax: 'unsigned-integer max',
  cmpxchg: 'integer compare and swap', and: 'logical AND', or: 'logical OR', xor: 'logical XOR',
  fmin: 'min', fmax: 'max', fcmpxchg: 'fp-compare and swap ',
};
const SCOPE_NAMES = { allGpus: 'gpus', systemRelease: 'sysrel', systemAcquire: 'sysacq' };
const SAMPLE_NAMES = {
  sampleLod: ['sample override LOD', 'sample_l:lod_ai,u,v,r'],
  sample: ['sample with lod forced to 0', 'sample_lz:u,v,r,ai'],
  loadLod: ['sample load', 'sampler_ld:u,v,lod,r'],
  load: ['sample load with lod forced to 0', 'ld_lz:u,v,r'],
  size: ['sample res info', 'sampler_resinfo:lod'],
};
const SIGNAL_NAMES = {
  barrier: 'signal barrier',
  end: 'end of thread',
  flushSampler: 'simd32/64 sampler cache flush using sampler index 0',
};
const CACHING_NAMES = {
  load: { cached: '.ca.ca', uncached: '.uc.ca' },
  store: { cached: '.wb.wb', uncached: '.uc.wb' },
};

const channelNames = (mask) =>
  channelsIn(mask)
    .map((channel) => 'xyzw'[channel])
    .join('');
const surfaceName = (surface) => (surface === 'bindless' ? '.bss[a0.1]' : `.bti[${surface}]`);

function lscAddress({ space, surface, offsetBytes }, { verx10 }) {
  const base = { surface: surfaceName(surface), scratch: '.ss[a0.1]', state: verx10 >= 200 && '.bti[255]' }[space];
  if (!offsetBytes) return base || '';
  return `${base || '.flat'}[A${offsetBytes < 0 ? '-' : '+'}0x${Math.abs(offsetBytes).toString(16).toUpperCase()}]`;
}

function lscName(message, target) {
  const { kind, space, form, elementBytes, count, scope = 'group', flush = 'none' } = message;
  const unit = { shared: 'slm', image: 'tgm' }[space] ?? 'ugm';
  if (kind === 'fence') {
    // Only a workaround uses this code, which iga64 has no name for.
    if (flush === 'none6') return 'fence invalid flush type scoped to thread group';
    return `fence.${unit}.${flush === 'l3' ? 'flushl3' : flush}.${SCOPE_NAMES[scope] ?? scope}`;
  }
  if (!space) {
    return `${kind === 'readImage' ? 'load' : 'store'}_quad.tgm.d32.${channelNames(message.channelMask)}.a32${surfaceName(message.surface)}; u,v`;
  }
  const [size, width] = [`d${8 * elementBytes}${elementBytes < 4 ? 'u32' : ''}`, space === 'global' ? 'a64' : 'a32'];
  const address = lscAddress(message, target);
  if (kind === 'atomic')
    return `atomic_${LSC_ATOMIC_NAMES[message.op]}.${unit}.${size}.${width}${unit === 'ugm' ? '.uc.wb' : ''}${address}`;
  const tail = `${width}${CACHING_NAMES[kind][message.caching] ?? ''}${address}`;
  if (form === 'vector' && elementBytes === 4 && count <= 4)
    return `${kind}_quad.${unit}.d32.${channelNames(channelMaskOf(message))}.${tail}`;
  return `${kind}.${unit}.${size}${form === 'block' ? `x${count}t` : count > 1 ? `x${count}` : ''}.${tail}`;
}

function portAccessName(message) {
  const { kind, space, form, elementBytes, count } = message;
  const [verb, spread] = kind === 'load' ? ['read', 'gathering read'] : ['write', 'scattering write'];
  const wide = space === 'global' ? 'a64 ' : '';
  // To iga64 an "aligned" block is one that needs only a dword's alignment.
  const blocks = wide
    ? { block: 'aligned oword', owords: 'unaligned oword' }
    : { block: 'oword aligned', owords: 'oword' };
  if (form in blocks) return `${wide}${blocks[form]} block ${verb} x${count / 4}`;
  if (form === 'hwords') return `hword scratch block ${verb} x${count / 8}`;
  if (form === 'vector') return `${wide}untyped surface ${verb} with ${channelNames(channelMaskOf(message))}`;
  return form === 'scalar'
    ? `${wide}byte ${spread} ${8 * elementBytes}b`
    : `${wide}${elementBytes === 8 ? 'q' : 'd'}word ${spread}`;
}

function portName(message) {
  const { kind, space, op, flush = 'none' } = message;
  const wide = space === 'global' ? 'a64 ' : '';
  if (kind === 'fence')
    return `synchronized ${space === 'shared' ? 'SLM fence' : `global fence flushing${flush === 'none' ? '' : ' L1'}`}`;
  if (!space)
    return `typed surface ${kind === 'readImage' ? 'read' : 'write'} with ${channelNames(message.channelMask)}; u,v`;
  if (kind !== 'atomic') return portAccessName(message);
  if (isFloatAtomic(op)) return `${wide}float atomic ${PORT_ATOMIC_NAMES[op]} (32b) with return`;
  return `untyped ${wide}atomic int${8 * message.elementBytes} ${PORT_ATOMIC_NAMES[op]}`;
}

export function igaName(message, execSize, target) {
  const { kind, op, sampler } = message;
  if (kind === 'sample')
    return `simd${execSize} ${SAMPLE_NAMES[op][Number(target.verx10 >= 200)]} using sampler index ${sampler}`;
  return SIGNAL_NAMES[kind] ?? (usesLsc(message, target) ? lscName(message, target) : portName(message));
}
