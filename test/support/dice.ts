/** Seeded choices for generated tests. */
export class Dice {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** An integer from 0 up to, but not including, `limit`. */
  below(limit) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % limit;
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Bits that favour the edges: small values, powers of two and their neighbours, and every magnitude. */
  bits(bitSize) {
    const uniform = (BigInt(this.below(2 ** 32)) << 32n) | BigInt(this.below(2 ** 32));
    const power = 1n << BigInt(this.oneIn(3) ? this.pick([7, 8, 15, 16, 31, 32, 63]) : this.below(bitSize));
    const choices = [
      BigInt(this.below(4)),
      BigInt(this.below(33)),
      power,
      power - 1n,
      power + 1n,
      uniform % power,
      uniform,
    ];
    const value = this.pick(choices);
    return BigInt.asUintN(bitSize, this.oneIn(5) ? -value : value);
  }
}
