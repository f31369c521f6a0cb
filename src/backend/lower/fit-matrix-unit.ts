import type { Target } from '../../hardware/targets.ts';
import type { NirFunction, ShaderInfo } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { badInput, unsupported } from '../../support/errors.ts';

/** A row of A is spread over the whole sub-group. */
const ROW_BITS = 256;

/** Gives a kernel with matrix products the sub-group size of the GPU's matrix unit, or refuses it. */
export function fitMatrixUnit(
  fn: NirFunction,
  info: ShaderInfo,
  { platform, hasMatrixUnit, grfDwords: lanes }: Target,
): void {
  forEachInstr(fn.body, ({ op, attrs, position }) => {
    if (op !== 'dpas_intel') return;
    if (!hasMatrixUnit) throw unsupported(`matrix products on ${platform}, which has no matrix unit`, position);
    const unit = `the matrix unit of ${platform} works on sub-groups of ${lanes}`;
    const meant = ROW_BITS / attrs.matrixLaneBits!;
    if (meant !== lanes)
      throw badInput(
        `${unit}, and this overload is for ${meant}: the first argument must be made of ${lanes === 8 ? 'int' : 'short'}s`,
        position,
      );
    info.subgroupSize ||= lanes;
    if (info.subgroupSize !== lanes) throw badInput(`${unit}, but the kernel requires ${info.subgroupSize}`, position);
  });
}
