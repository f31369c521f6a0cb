export const INTEGER_ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
};

/** The typed array for each scalar type of OpenCL C. Halves are held as their bits. */
export const SCALAR_ARRAYS = { ...INTEGER_ARRAYS, half: Uint16Array, float: Float32Array, double: Float64Array };
