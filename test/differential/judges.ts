/** The outside programs that judge a kernel. */

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { reread } from '../support/iga.ts';
import { OracleError, runOnOclgrind } from './oclgrind.ts';

export const JUDGES = { reread, runOnOclgrind };

/**
 * The same, started by a small process of their own. Forking one that holds clang takes longer than the programs run.
 * They answer one call at a time.
 */
export function remoteJudges() {
  const child = fork(new URL('serve-judges.js', import.meta.url), { serialization: 'advanced', execArgv: [] });
  const ask = async (name, args) => {
    child.send({ name, args });
    const [{ result, failure, isOracleError }] = await once(child, 'message');
    if (failure !== undefined) throw isOracleError ? new OracleError(failure) : new Error(failure);
    return result;
  };
  const judges = Object.keys(JUDGES).map((name) => [name, (...args) => ask(name, args)]);
  return { ...Object.fromEntries(judges), close: () => child.disconnect() };
}
