/**
 * The GPU's end of the connection from driver/gpu.c. It greets a process with the device's description, and answers
 * each batch, a line of JSON, with an empty line once it has run. After a fault it hangs up, which ends that process.
 */

import { createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { SimulationError } from '../../src/sim/errors.ts';
import { runBatch } from './command-streamer.ts';
import type { VirtualDevice } from './devices.ts';
import { GpuFault } from './gpu-fault.ts';
import { type Binding, GpuMemory } from './gpu-memory.ts';
import { HardwareContext } from './hardware-context.ts';

interface Batch {
  pid: number;
  context: number;
  start: number;
  buffers: Binding[];
}

function serve(socket: Socket, device: VirtualDevice): void {
  const { pciId, revision, subslices, eusPerSubslice, hasComputeEngine, isDiscrete } = device;
  socket.write(`${[pciId, revision, subslices, eusPerSubslice, hasComputeEngine, isDiscrete].map(Number).join(' ')}\n`);
  const contexts: HardwareContext[] = [];
  const lines = createInterface({ input: socket });
  // A process may be killed while it waits for a batch.
  lines.on('error', () => socket.destroy());
  lines.on('line', (line) => {
    const batch: Batch = JSON.parse(line);
    contexts[batch.context] ??= new HardwareContext();
    const memory = new GpuMemory(batch.pid, batch.buffers);
    try {
      runBatch(batch.start, { device, context: contexts[batch.context], memory });
      socket.write('\n');
    } catch (error) {
      console.error('vgpu:', error instanceof GpuFault || error instanceof SimulationError ? error.message : error);
      socket.destroy();
    } finally {
      memory.close();
    }
  });
}

export function startGpu(device: VirtualDevice, socketPath: string): Server {
  return createServer((socket) => serve(socket, device)).listen(socketPath);
}
