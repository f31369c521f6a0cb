import { byId } from './dom.ts';
import { HEIGHT, type Launch, type Outcome, WIDTH } from './launch.ts';

const canvas = Object.assign(byId<HTMLCanvasElement>('picture'), { width: WIDTH, height: HEIGHT });
let worker: Worker | undefined;

/** Runs a kernel off the main thread and shows its picture. A run that is still going is abandoned. */
export function simulate(launch: Launch): void {
  if (canvas.ariaBusy === 'true') {
    worker?.terminate();
    worker = undefined;
  }
  worker ??= new Worker(new URL('./simulator-worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Outcome>) => show(data);
  worker.postMessage(launch);
  canvas.ariaBusy = 'true';
}

function show(outcome: Outcome): void {
  const image = new ImageData(WIDTH, HEIGHT);
  if ('pixels' in outcome) image.data.set(new Uint8Array(outcome.pixels.buffer));
  canvas.getContext('2d')!.putImageData(image, 0, 0);
  canvas.ariaBusy = 'false';
  byId('fault').textContent = 'error' in outcome ? outcome.error : '';
  byId('slots').textContent = 'slots' in outcome ? (outcome.slots / (WIDTH * HEIGHT)).toFixed(1) : '–';
}
