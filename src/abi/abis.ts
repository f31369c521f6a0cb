/** The compiler's side of each ABI. */

import type { LaunchAbi } from '../backend/launch-abi.ts';
import type { AbiName } from '../kernel/abi.ts';
import { MESA_ABI } from './mesa/mesa-abi.ts';
import { ZEBIN_ABI } from './zebin/zebin-abi.ts';

export const ABIS: Readonly<Record<AbiName, LaunchAbi>> = { mesa: MESA_ABI, zebin: ZEBIN_ABI };
