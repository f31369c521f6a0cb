import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import { byteLines, identifierPart } from '../../support/c-syntax.ts';

/** The file that `kernels` share, as a header of C99 and C++ that needs no other. */
export function zebinHeader(kernels: readonly ZebinKernel[], prefix: string): string {
  const [{ platform, zebin }] = kernels;
  const signatures = kernels.map(
    ({ name, args }) => ` *    ${identifierPart(name)}(${args.map((arg) => identifierPart(arg.name)).join(', ')})`,
  );
  return [
    `/* For clCreateProgramWithBinary, or zeModuleCreate with ZE_MODULE_FORMAT_NATIVE, on ${platform}. Its kernels:`,
    ...signatures,
    ' */',
    `static const unsigned char ${prefix}_zebin[] = {`,
    ...byteLines(zebin),
    '};',
    '',
  ].join('\n');
}
