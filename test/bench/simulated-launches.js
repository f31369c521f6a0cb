/** Launches of corpus kernels that are large enough to time, each with the same work as plain JavaScript. */

const { fround } = Math;

function blit(side = 512) {
  const [src, dst] = [Uint32Array.from({ length: side * side }, (_, i) => i), new Uint32Array(side * side)];
  const args = { src, dst, src_pitch: side, dst_pitch: side, width: side, height: side };
  const copyPixel = (x, y) => {
    if (x < args.width && y < args.height) dst[y * args.dst_pitch + x] = src[y * args.src_pitch + x];
  };
  const plainLoop = () => {
    for (let y = 0; y < side; y++) for (let x = 0; x < side; x++) copyPixel(x, y);
  };
  return { launch: { global: [side, side], args }, plainLoop };
}

function sgemm_tiled(side = 96) {
  const [a, b, c] = [3, 5, 7].map((period) => Float32Array.from({ length: side * side }, (_, i) => i % period));
  const plainLoop = () => {
    for (let row = 0; row < side; row++) {
      for (let column = 0; column < side; column++) {
        let sum = 0;
        for (let i = 0; i < side; i++) sum = fround(sum + a[row * side + i] * b[i * side + column]);
        c[row * side + column] = sum + 0.5 * c[row * side + column];
      }
    }
  };
  const args = { m: side, n: side, k: side, alpha: 1, a, b, beta: 0.5, c };
  return { launch: { global: [side, side], local: [8, 8], args }, plainLoop };
}

function mandelbrot(side = 192) {
  const args = { counts: new Uint16Array(side * side), corner: [-2, -1.5], step: 1 / 64, pitch: side, limit: 64 };
  const escapeCount = (cr, ci) => {
    let count = 0;
    for (let zr = 0, zi = 0; count < args.limit; count++) {
      const next = fround(zr * zr + fround(cr - zi * zi));
      zi = fround(2 * zr * zi + ci);
      zr = next;
      if (zr * zr + zi * zi > 4) break;
    }
    return count;
  };
  const plainLoop = () => {
    for (let y = 0; y < side; y++) {
      for (let x = 0; x < side; x++) args.counts[y * side + x] = escapeCount(x * args.step - 2, y * args.step - 1.5);
    }
  };
  return { launch: { global: [side, side], local: [8, 4], args }, plainLoop };
}

export const SIMULATED_LAUNCHES = { blit, sgemm_tiled, mandelbrot };
