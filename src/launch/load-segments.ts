/** Gives a kernel's data its addresses, and fills those into the code and into the data itself. */

import type { AddressSpace } from './address-space.ts';
import { LaunchError } from './errors.ts';
import type { DataSegmentName, Executable, SegmentName } from './executable.ts';
import { classOf } from './values.ts';
import type { Allocation } from './walker.ts';

/** The program-scope variables that launches share. It starts as `{}`. */
export interface ProgramState {
  variables?: Uint8Array;
}

export interface LoadedSegments {
  code: Uint8Array;
  data: Partial<Record<DataSegmentName, Allocation>>;
}

/** In the order of their addresses, which stay the same from launch to launch: variables may hold pointers. */
const DATA_NAMES: Record<DataSegmentName, string> = {
  variables: 'the program-scope variables',
  constants: 'the constant data',
  strings: "printf's strings",
};

function keptVariables({ variables }: ProgramState, initial: Uint8Array | undefined): Uint8Array | undefined {
  if (variables === undefined || !initial) return undefined;
  if (classOf(variables) === 'Uint8Array' && variables.length === initial.length) return variables;
  throw new LaunchError("state holds another program's variables; give each program its own {}");
}

export function loadSegments(executable: Executable, memory: AddressSpace, state: ProgramState): LoadedSegments {
  const kept = keptVariables(state, executable.data.variables);
  const code = new Uint8Array(executable.code);
  const data: LoadedSegments['data'] = {};
  for (const name of Object.keys(DATA_NAMES) as DataSegmentName[]) {
    const initial = executable.data[name];
    const isVariables = name === 'variables';
    const allocation = memory.add(
      DATA_NAMES[name],
      (isVariables && kept) || new Uint8Array(initial ?? []),
      !isVariables,
      executable.dataAlignment,
    );
    if (initial) data[name] = allocation;
  }
  const bytesOf = (segment: SegmentName) => (segment === 'code' ? code : data[segment]?.bytes);
  for (const { segment, offset, part, target, addend } of executable.relocations) {
    if (segment === 'variables' && kept) continue;
    const bytes = bytesOf(segment);
    if (!bytes || offset + (part === 'address' ? 8 : 4) > bytes.length) {
      throw new LaunchError(`a relocation at ${offset} is outside the ${segment}`);
    }
    const view = new DataView(bytes.buffer);
    const address = BigInt((target && data[target]?.start) ?? 0) + addend;
    if (part === 'address') view.setBigUint64(offset, address, true);
    else view.setUint32(offset, Number(BigInt.asUintN(32, part === 'low' ? address : address >> 32n)), true);
  }
  if (data.variables) state.variables = data.variables.bytes;
  return { code, data };
}
