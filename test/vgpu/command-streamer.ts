/** Runs batch buffers. Every engine takes every command, and each command ends before the next begins. */

import { targetFor, withLargeFile } from '../../src/hardware/targets.ts';
import { runWalkers } from '../../src/sim/scheduler.ts';
import { copyBlock, copyMemory, fillBlock, setMemory } from './blitter.ts';
import { readClock } from './clock.ts';
import type { VirtualDevice } from './devices.ts';
import { addressIn, bit, bits } from './fields.ts';
import { GpuFault } from './gpu-fault.ts';
import { type GpuMemory, WorkingCopies } from './gpu-memory.ts';
import type { HardwareContext } from './hardware-context.ts';

export interface Engine {
  device: VirtualDevice;
  context: HardwareContext;
  memory: GpuMemory;
}

const MI_BATCH_BUFFER_END = 0x0a;
const MI_BATCH_BUFFER_START = 0x31;
const PIPELINE_SELECT = 0x6904;
const FIRST_MI_WITH_LENGTH = 0x10;

const POST_SYNC = { none: 0, immediate: 1, timestamp: 3 };

function postSync(operation: number, address: number, immediate: Uint32Array, memory: GpuMemory): void {
  if (operation === POST_SYNC.none) return;
  memory.write(address, operation === POST_SYNC.immediate ? immediate : BigUint64Array.of(readClock()));
}

const lowDword = (value: bigint): number => Number(BigInt.asUintN(32, value));

/** The runtime reads only clocks, and the registers that it has copied them to. */
function storeRegister(command: Uint32Array, { memory }: Engine): void {
  memory.write(addressIn(command, 2, 4), Uint32Array.of(lowDword(readClock())));
}

function waitForSemaphore(command: Uint32Array, { memory }: Engine): void {
  const [found, given] = [memory.readDwords(addressIn(command, 2), 1)[0], command[1]];
  const comparisons = [found > given, found >= given, found < given, found <= given, found === given, found !== given];
  if (!comparisons[bits(command[0], 14, 12)]) throw new GpuFault('a batch that waits for a later one is not modelled');
}

function walk(command: Uint32Array, { device, context, memory }: Engine): void {
  if (bit(command[0], 10)) throw new GpuFault('indirect dispatch is not modelled');
  const gpu = targetFor(device.platform);
  const target = (context.hasLargeFile && withLargeFile(gpu)) || gpu;
  const { walker, postSync: sync } = device.decodeWalker(command, context, memory, target);
  const copies = new WorkingCopies(memory);
  const start = readClock();
  runWalkers(target, [walker], copies);
  copies.writeBack();
  const operation = sync ? bits(sync[0], 1, 0) : POST_SYNC.none;
  if (operation === POST_SYNC.immediate) memory.write(addressIn(sync, 1), sync.subarray(3));
  if (operation !== POST_SYNC.timestamp) return;
  // The context's clock and the global one at the start, then both at the end.
  const stamps = [start, start, readClock(), readClock()].map((time) => Buffer.from(BigUint64Array.of(time).buffer));
  memory.write(addressIn(sync, 1), Buffer.concat(stamps.map((stamp) => stamp.subarray(0, device.timestampBytes))));
}

type Handler = (command: Uint32Array, engine: Engine) => void;

/** For state and flushes, which mean nothing where there are no caches and no preemption. */
const ignore: Handler = () => {};

// biome-ignore format: a table
const COMMANDS = new Map<number, Handler>([
  [0x00, ignore], // MI_NOOP
  [0x05, ignore], // MI_ARB_CHECK
  [0x08, ignore], // MI_ARB_ON_OFF
  [0x09, ignore], // MI_MEM_FENCE
  [0x1c, waitForSemaphore], // MI_SEMAPHORE_WAIT
  [0x20, (c, { memory }) => memory.write(addressIn(c, 1, 4), c.subarray(3))], // MI_STORE_DATA_IMM
  [0x22, ignore], // MI_LOAD_REGISTER_IMM
  [0x24, storeRegister], // MI_STORE_REGISTER_MEM
  [0x26, (c, { memory }) => postSync(bits(c[0], 15, 14), addressIn(c, 1, 8), c.subarray(3), memory)], // MI_FLUSH_DW
  [0x29, ignore], // MI_LOAD_REGISTER_MEM
  [0x2a, ignore], // MI_LOAD_REGISTER_REG
  [0x141, (c, { memory }) => copyBlock(c, memory)], // XY_BLOCK_COPY_BLT
  [0x144, (c, { memory }) => fillBlock(c, memory)], // XY_FAST_COLOR_BLT
  [0x15a, (c, { memory }) => copyMemory(c, memory)], // MEM_COPY
  [0x15b, (c, { memory }) => setMemory(c, memory)], // MEM_SET
  [0x6003, ignore], // STATE_PREFETCH
  [0x6101, (c, { context }) => context.setBases(c)],
  [0x6102, ignore], // STATE_SIP
  [0x6104, ignore], // GPGPU_CSR_BASE_ADDRESS
  [0x6105, (c, { context }) => context.setComputeMode(c)],
  [0x6109, ignore], // STATE_SYSTEM_MEM_FENCE_ADDRESS
  [0x610b, ignore], // STATE_CONTEXT_DATA_BASE_ADDRESS
  [PIPELINE_SELECT, ignore],
  [0x7000, (c, { context }) => context.setMediaFrontEnd(c)],
  [0x7002, (c, { context }) => context.loadDescriptors(c)],
  [0x7004, ignore], // MEDIA_STATE_FLUSH
  [0x7105, walk], // GPGPU_WALKER
  [0x7200, (c, { context }) => context.setComputeFrontEnd(c)],
  [0x7208, walk], // COMPUTE_WALKER
  [0x7919, (c, { context }) => context.setBindingTablePool(c)],
  [0x7a00, (c, { memory }) => postSync(bits(c[1], 15, 14), addressIn(c, 2, 4), c.subarray(4), memory)], // PIPE_CONTROL
  [0xac00, ignore], // RESOURCE_BARRIER
]);

/** The three top bits say whose command it is, and so how long its opcode is. */
function opcodeOf(header: number): number {
  const lowestBit = { 0: 23, 2: 22 }[bits(header, 31, 29)] ?? 16;
  return header >>> lowestBit;
}

function readCommand(address: number, memory: GpuMemory): Uint32Array {
  const [header] = memory.readDwords(address, 1);
  const hasLength = opcodeOf(header) >= FIRST_MI_WITH_LENGTH && opcodeOf(header) !== PIPELINE_SELECT;
  return memory.readDwords(address, hasLength ? bits(header, 7, 0) + 2 : 1);
}

export function runBatch(start: number, engine: Engine): void {
  for (let address = start; ; ) {
    const command = readCommand(address, engine.memory);
    const opcode = opcodeOf(command[0]);
    address += command.byteLength;
    if (opcode === MI_BATCH_BUFFER_END) return;
    if (opcode === MI_BATCH_BUFFER_START) {
      const isCall = bit(command[0], 22);
      if (isCall) runBatch(addressIn(command, 1), engine);
      else address = addressIn(command, 1);
      continue;
    }
    const handler = COMMANDS.get(opcode);
    if (!handler) throw new GpuFault(`the command 0x${command[0].toString(16)} is not modelled`);
    handler(command, engine);
  }
}
