/** State is a run of dwords in memory, each with a few bit fields. */

export type StateField = readonly [dword: number, high: number, low: number];

export function readFields<Name extends string>(
  bytes: Uint8Array,
  fields: Record<Name, StateField>,
): Record<Name, number> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const read = ([dword, high, low]: StateField): number =>
    (view.getUint32(4 * dword, true) << (31 - high)) >>> (31 - high + low);
  const entries = Object.entries<StateField>(fields).map(([name, field]) => [name, read(field)]);
  return Object.fromEntries(entries);
}

/** Fields without a value stay zero. */
export function packFields<Name extends string>(
  sizeBytes: number,
  fields: Record<Name, StateField>,
  values: Partial<Record<Name, number>>,
): Uint8Array {
  const view = new DataView(new ArrayBuffer(sizeBytes));
  for (const [name, [dword, high, low]] of Object.entries<StateField>(fields)) {
    const bits = (values[name as Name] ?? 0) & (-1 >>> (31 - high + low));
    view.setUint32(4 * dword, view.getUint32(4 * dword, true) | (bits << low), true);
  }
  return new Uint8Array(view.buffer);
}
