import { targetFor } from '../../hardware/targets.ts';
import { ABI_NAMES, type AbiName } from '../../kernel/abi.ts';
import { badInput } from '../../support/errors.ts';
import { CONTAINERS } from '../containers.ts';

const unserved = (abi: AbiName, platforms: string): string | undefined =>
  platforms.split(',').find((platform) => !CONTAINERS[abi].serves(targetFor(platform)));

/** The ABI that was asked for, or else the first that the platforms have. */
export function chooseAbi({ abi, platform }: { abi?: AbiName; platform?: string }): AbiName {
  return abi ?? ABI_NAMES.find((name) => !platform || !unserved(name, platform))!;
}

export function checkAbiFits(abi: AbiName, platform: string, wantsNir: boolean): void {
  const { holdsSeveralPlatforms, holdsNir } = CONTAINERS[abi];
  const foreign = unserved(abi, platform);
  if (foreign)
    throw badInput(
      `${foreign} has no abi=${abi}, as no driver launches kernels that way there; use abi=${chooseAbi({ platform })}`,
    );
  if (platform.includes(',') && !holdsSeveralPlatforms) {
    throw badInput(`a kernel of abi=${abi} is for one platform; for ${platform} at once, use abi=zebin`);
  }
  if (wantsNir && !holdsNir) throw badInput(`a kernel of abi=${abi} has no NIR; take 'nir' out of emit`);
}
