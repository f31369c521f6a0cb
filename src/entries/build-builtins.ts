// The last step of `npm run build`.

import { setFlagsFromString } from 'node:v8';
import { buildBuiltins } from '../pipeline/build-builtins.ts';

// Optimising clang's WebAssembly takes longer than this one job saves by it.
setFlagsFromString('--liftoff-only');
await buildBuiltins();
