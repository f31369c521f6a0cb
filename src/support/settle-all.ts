/** Like `Promise.all`, but waits for every promise, and fails with the first in order rather than the first in time. */
export async function settleAll<T>(promises: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(promises)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
