/** A file may vanish or be half written during a scan, and the next scan will see it. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
