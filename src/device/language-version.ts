/** Fits a source's `-cl-std` to a device. PoCL has 3.0 but not 2.0, for one, and Apple's driver has only 1.2. */

import { asText } from './opencl/functions.ts';
import type { Session } from './session.ts';

const DEVICE_INFO = { cVersion: 0x103d, allCVersions: 0x1066 };
const NAME_VERSION_BYTES = 68;
/** What `-cl-std` can name. */
const VERSIONS = [1.1, 1.2, 2.0, 3.0];

export function languageVersions(session: Session): number[] {
  const entries = session.ask(DEVICE_INFO.allCVersions);
  const listed = Array.from({ length: entries.length / NAME_VERSION_BYTES }, (_, i) => {
    const packed = entries.readUInt32LE(i * NAME_VERSION_BYTES);
    return Number(`${packed >>> 22}.${(packed >>> 12) & 0x3ff}`);
  });
  const newest = Number(/\d\.\d/.exec(asText(session.ask(DEVICE_INFO.cVersion)))?.[0] ?? 1.2);
  return VERSIONS.filter((version) => (listed.length > 0 ? listed.includes(version) : version <= newest));
}

/** Asks for the oldest version that is new enough, or failing that the newest: most 3.0 source is 1.2 as well. */
export function fitOptions(options: string, versions: number[]): string {
  const wanted = Number(/-cl-std=CL(\S+)/.exec(options)?.[1] ?? 1.2);
  const version = versions.find((each) => each >= wanted) ?? versions.at(-1) ?? 1.2;
  const rest = options.split(' ').filter((option) => option && !option.startsWith('-cl-std='));
  // Before 2.0 groups are always uniform, and the option is unknown.
  const known = rest.filter((option) => version >= 2 || option !== '-cl-uniform-work-group-size');
  return [`-cl-std=CL${version.toFixed(1)}`, ...known].join(' ');
}
