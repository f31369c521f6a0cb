import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The text of a file as editors save it. A byte order mark decides, and is dropped. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'latin1');
