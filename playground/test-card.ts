const BARS = [0xf0f0f0, 0x30d0f0, 0xe0d030, 0x60c840, 0xd050d0, 0x4040e8, 0xe06030, 0x282020];

/** A picture to feed the kernels: colour bars, a ramp and a ring. A pixel is RGBA from the low byte up. */
export function testCard(width: number, height: number): Uint32Array {
  return Uint32Array.from({ length: width * height }, (_, i) => {
    const [x, y] = [i % width, Math.floor(i / width)];
    const radius = Math.hypot(x - width / 2, y - height / 2) / height;
    const ramp = Math.floor((256 * x) / width) * 0x010101;
    const ground = y < height * 0.78 ? BARS[Math.floor((BARS.length * x) / width)] : ramp;
    return 0xff000000 | (radius < 0.2 || radius > 0.32 ? ground : 0x18100c);
  });
}
