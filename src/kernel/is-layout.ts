import type { ValueLayout } from './kernel.ts';

/** Whether data from outside has the shape of a layout. */
export function isLayout(value: ValueLayout | undefined, depth = 0): boolean {
  if (!Number.isInteger(value?.size) || depth > 255) return false;
  const isScalarName = (name: unknown): boolean =>
    typeof name === 'string' && /^(u?(char|short|int|long)|half|float|double)$/.test(name);
  switch (value?.kind) {
    case 'scalar':
      return isScalarName(value.scalar);
    case 'vector':
      return isScalarName(value.scalar) && Number.isInteger(value.length);
    case 'array':
      return Number.isInteger(value.length) && isLayout(value.element, depth + 1);
    case 'struct':
    case 'union':
      return (
        Array.isArray(value.fields) &&
        Array.from(value.fields).every(
          (each) => typeof each?.name === 'string' && Number.isInteger(each.offset) && isLayout(each.layout, depth + 1),
        )
      );
    default:
      return value?.kind === 'opaque';
  }
}
