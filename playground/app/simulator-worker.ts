import type { KernelArg } from 'unplugin-clc';
import { dispatch } from 'unplugin-clc/sim';
import { testCard } from '../test-card.ts';
import { HEIGHT, type Launch, type Outcome, WIDTH } from './launch.ts';

const LOCAL_BYTES = 8192;

/** The picture is what the kernel leaves in `dst`, or else in its last buffer. Other buffers hold the test card. */
function run({ kernel, values }: Launch): Outcome {
  const buffers = kernel.args.filter(({ addressSpace }) => addressSpace === 'global');
  const output = buffers.find(({ name }) => name === 'dst') ?? buffers.at(-1);
  const pixels = new Uint32Array(WIDTH * HEIGHT);
  const given: Record<string, number> = { ...values, width: WIDTH, height: HEIGHT };

  function argumentFor(arg: KernelArg): unknown {
    const { name, addressSpace, layout } = arg;
    if (addressSpace === 'local') return { local: LOCAL_BYTES };
    if (addressSpace !== 'private') return new DataView((arg === output ? pixels : testCard(WIDTH, HEIGHT)).buffer);
    if (layout.kind === 'scalar') return given[name];
    return new Uint8Array(layout.kind === 'vector' ? layout.length : layout.size);
  }
  const args = Object.fromEntries(kernel.args.map((arg) => [arg.name, argumentFor(arg)]));
  return { pixels, slots: dispatch(kernel, { global: [WIDTH, HEIGHT], args }).slots };
}

addEventListener('message', ({ data }: MessageEvent<Launch>) => {
  try {
    postMessage(run(data));
  } catch (error) {
    postMessage({ error: (error as Error).message } satisfies Outcome);
  }
});
