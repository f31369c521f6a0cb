/** Finds the ELF file for one platform in a zebin, which may be an `ar` archive of several. */

import type { Platform } from '../../hardware/targets.ts';
import { LaunchError } from '../../launch/errors.ts';
import { alignUp } from '../../support/align-up.ts';
import { ARCHIVE_MAGIC, NOTE_OWNER, NOTE_TYPE, SECTION } from './format.ts';
import { PRODUCTS } from './products.ts';
import { damaged, isElf, readNotes, readSections } from './read-elf.ts';

const MEMBER_HEADER_BYTES = 60;

interface Member {
  name: string;
  bytes: Uint8Array;
}

function membersOf(bytes: Uint8Array): Member[] {
  const text = (start: number, length: number): string => String.fromCharCode(...bytes.subarray(start, start + length));
  if (isElf(bytes)) return [{ name: '', bytes }];
  if (text(0, ARCHIVE_MAGIC.length) !== ARCHIVE_MAGIC) {
    throw new LaunchError('this is no zebin: it is neither a 64-bit ELF file nor an archive of them');
  }
  const members: Member[] = [];
  for (let at = ARCHIVE_MAGIC.length; at < bytes.length; ) {
    const start = at + MEMBER_HEADER_BYTES;
    const size = text(at + 48, 10);
    const end = start + Number(size);
    if (!/^\d+ *$/.test(size) || end > bytes.length) throw damaged('it ends inside a member of its archive');
    members.push({ name: text(at, 16), bytes: bytes.subarray(start, end) });
    at = alignUp(end, 2);
  }
  return members.filter((member) => isElf(member.bytes));
}

/** Those that the file's notes allow. */
function platformsOf(elf: Uint8Array): Platform[] {
  const section = readSections(elf).find(({ name }) => name === SECTION.compatibility);
  const notes = section ? readNotes(section).filter(({ owner }) => owner === NOTE_OWNER) : [];
  const [family, core] = [NOTE_TYPE.productFamily, NOTE_TYPE.core].map((wanted) =>
    notes.find(({ type }) => type === wanted)?.bytes.reduceRight((value, byte) => value * 256 + byte, 0),
  );
  return (Object.keys(PRODUCTS) as Platform[]).filter(
    (platform) =>
      (!family || PRODUCTS[platform].families.includes(family)) && (!core || PRODUCTS[platform].core === core),
  );
}

export function selectPlatform(zebin: Uint8Array, platform: Platform): Uint8Array {
  const members = membersOf(zebin).map((member) => ({ ...member, platforms: platformsOf(member.bytes) }));
  const fitting = members.filter(({ platforms }) => platforms.includes(platform));
  const chosen = fitting.find(({ name }) => name.includes(platform)) ?? fitting[0];
  if (chosen) return chosen.bytes;
  const others = [...new Set(members.flatMap(({ platforms }) => platforms))].join(', ');
  throw new LaunchError(`the zebin has no code for ${platform}; it is for ${others || 'a GPU that is not known here'}`);
}
