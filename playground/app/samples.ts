import type { Kernel } from 'unplugin-clc';
import blit from '../kernels/blit.cl?platform=adl';
import blitSource from '../kernels/blit.cl?raw';
import blur from '../kernels/blur.cl?platform=adl';
import blurSource from '../kernels/blur.cl?raw';
import mandelbrot from '../kernels/mandelbrot.cl?platform=adl';
import mandelbrotSource from '../kernels/mandelbrot.cl?raw';

export interface Sample {
  /** Compiled by the plugin, so its picture shows before the server has answered. */
  kernel: Kernel;
  source: string;
  /** The first values of its scalar arguments. */
  values: Record<string, number>;
}

export const SAMPLES: Sample[] = [
  { kernel: blit, source: blitSource, values: { dx: 64, dy: 32 } },
  { kernel: blur, source: blurSource, values: { radius: 2 } },
  { kernel: mandelbrot, source: mandelbrotSource, values: { cx: -0.7, cy: 0, span: 3.2, steps: 48 } },
];
