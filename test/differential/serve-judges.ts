/** The other end of `remoteJudges`. */

import { JUDGES } from './judges.ts';
import { OracleError } from './oclgrind.ts';

process.on('message', ({ name, args }) => {
  try {
    process.send({ result: JUDGES[name](...args) });
  } catch (error) {
    process.send({ failure: error.message, isOracleError: error instanceof OracleError });
  }
});
