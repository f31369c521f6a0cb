/** A draft in the fragment of a URL, which no server sees. */

import { fromJson, toJson } from '../protocol.ts';
import { type Draft, isDraft } from './draft.ts';

const START = '#draft=';

export function linkTo(draft: Draft): string {
  // Base64 comes through chat programs whole, where a percent-encoded text loses its last brace or bracket.
  const bytes = new TextEncoder().encode(toJson(draft));
  return new URL(START + btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')), location.href).href;
}

/** Takes the draft out of the page's URL, or a reload would open it once more. */
export function takeLinkedDraft(): Draft | 'damaged' | undefined {
  const { hash, pathname } = location;
  if (!hash.startsWith(START)) return undefined;
  history.replaceState(null, '', pathname);
  try {
    const bytes = Uint8Array.from(atob(hash.slice(START.length)), (character) => character.charCodeAt(0));
    const draft = fromJson(new TextDecoder().decode(bytes));
    return isDraft(draft) ? draft : 'damaged';
  } catch {
    return 'damaged';
  }
}
