/**
 * A function that uses a feature we lack becomes, in SPIR-V, a call to an import whose name carries the feature.
 * The module stays valid, and only the kernels that reach the call fail.
 */
const PREFIX = '__clc_unsupported:';

export const unsupportedImportName = (feature: string): string => PREFIX + feature;

/** The feature that an import stands for, or undefined for an ordinary import. */
export function unsupportedFeatureOf(importName: string): string | undefined {
  return importName.startsWith(PREFIX) ? importName.slice(PREFIX.length) : undefined;
}
