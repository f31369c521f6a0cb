import { arch, release, type } from 'node:os';
import type { Device } from '../../device/device.ts';
import { platformsRunBy } from '../../device/intel-gpus.ts';
import { openDevice } from '../../device/open-device.ts';
import { packageVersion } from '../../driver/cache/installation.ts';
import { compile } from '../../driver/compile.ts';
import { PLATFORMS, targetFor } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import { packageFile } from '../../support/package-file.ts';
import { type Command, defineCommand } from '../command.ts';
import { type Build, compare, type Outcome } from '../selftest/compare.ts';

async function buildFor(platform: string, simd?: SimdWidth): Promise<Build> {
  const files = [packageFile('dist/selftest.cl')];
  const { kernels } = await compile({ files, platform, simd, fp64: true, abi: 'zebin', emit: 'source', cache: false });
  return { kernels, state: {} };
}

function printHeading({ info }: Device): void {
  console.log(`unplugin-clc ${packageVersion()}, Node ${process.version}, ${type()} ${release()} ${arch()}`);
  console.log(`Device: ${info.name} (${info.vendor})\nDriver: ${info.driver}`);
  const runs = info.platform
    ? `our code for ${info.platform}`
    : "its driver's build of the source, and none of our code";
  console.log(`It runs ${runs}. Each line compares it with the simulator.\n`);
}

async function runAll(device: Device): Promise<Outcome[]> {
  const { platform } = device.info;
  const foreign = PLATFORMS.find((each) => !platform || !platformsRunBy(platform).includes(each))!;
  let sources: Promise<Build> | undefined;
  const outcomes: Outcome[] = [];
  for (const simd of platform ? targetFor(platform).simdWidths : [undefined]) {
    const build = await buildFor(platform ?? foreign, simd);
    for (const name of Object.keys(build.kernels)) {
      // Before the launch, so that a hang shows which kernel it was.
      process.stdout.write(`${name}${simd ? `, SIMD${simd}` : ''}`.padEnd(28));
      const outcome = await compare(device, build, name, () => {
        sources ??= buildFor(foreign);
        return sources;
      });
      console.log(`${outcome.verdict.padEnd(8)} ${outcome.detail}`);
      outcomes.push(outcome);
    }
  }
  return outcomes;
}

export const command: Command = defineCommand({
  usage: '[options]',
  description: `Runs a set of kernels on an OpenCL device and on the simulator, and compares what they write.
If any differs, the output is all that a bug report needs.`,
  options: { device: { short: 'd', value: 'name', help: "A part of its name, or its number in 'clc devices'" } },
  async run(line) {
    const wanted = line.last('device');
    const device = await openDevice(/^\d$/.test(wanted ?? '') ? { index: Number(wanted) } : { name: wanted });
    printHeading(device);
    const outcomes = await runAll(device).finally(() => device.close());
    const count = (wanted: Outcome['verdict']): number => outcomes.filter(({ verdict }) => verdict === wanted).length;
    console.log(
      `\n${count('same')} same, ${count('DIFFERS')} differ, ${count('FAILS')} fail, ${count('skipped')} skipped`,
    );
    return count('DIFFERS') + count('FAILS') > 0 ? 1 : 0;
  },
});
