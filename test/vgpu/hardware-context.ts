/** What the GPU keeps for a context from one batch to the next, and the commands that set it. */

import { addressIn, aligned, bit, bits } from './fields.ts';

/** The dword of each address in STATE_BASE_ADDRESS. */
const BASES = { general: 1, surface: 4, dynamic: 6, indirect: 8, instruction: 10, bindlessSurface: 16 };

export class HardwareContext {
  readonly bases = { general: 0, surface: 0, dynamic: 0, indirect: 0, instruction: 0, bindlessSurface: 0 };
  /** Binding tables lie here, or without it among the surface states. */
  bindingTablePool = 0;
  /** From Dynamic State Base. */
  interfaceDescriptors = 0;
  /** What threads get in `r0.5`; 0 without scratch. */
  scratchPointer = 0;
  /** On Gfx12. Later GPUs have it in a surface state. */
  scratchBytesPerThread = 0;

  /** Threads get 256 registers. */
  hasLargeFile = false;

  /** STATE_COMPUTE_MODE. The upper half of the dword says which bits of the lower one count. */
  setComputeMode(command: Uint32Array): void {
    if (bit(command[1], 31)) this.hasLargeFile = bit(command[1], 15);
  }

  /** STATE_BASE_ADDRESS */
  setBases(command: Uint32Array): void {
    for (const [name, at] of Object.entries(BASES)) {
      if (bit(command[at], 0)) this.bases[name] = addressIn(command, at, 4096);
    }
  }

  /** 3DSTATE_BINDING_TABLE_POOL_ALLOC */
  setBindingTablePool(command: Uint32Array): void {
    this.bindingTablePool = addressIn(command, 1, 4096);
  }

  /** MEDIA_INTERFACE_DESCRIPTOR_LOAD */
  loadDescriptors(command: Uint32Array): void {
    this.interfaceDescriptors = command[3];
  }

  /** MEDIA_VFE_STATE */
  setMediaFrontEnd(command: Uint32Array): void {
    this.scratchPointer = addressIn(command, 1, 1024);
    this.scratchBytesPerThread = 1024 << bits(command[1], 3, 0);
  }

  /** CFE_STATE */
  setComputeFrontEnd(command: Uint32Array): void {
    this.scratchPointer = aligned(command[1], 1024);
  }
}
