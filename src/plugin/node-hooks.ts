/** Node's module hooks, which `unplugin-clc/register` installs. They run on a thread of their own. */

import { writeSync } from 'node:fs';
import type { LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Project } from '../project/project.ts';
import { parseRequest } from '../project/request.ts';
import { CompileError } from '../support/errors.ts';
import { plainMessage } from './bundler-message.ts';

const project = new Project({ headers: false, progress: false });

export const load: LoadHook = async (url, context, nextLoad) => {
  const request = url.startsWith('file:') ? parseRequest(url) : undefined;
  if (!request) return nextLoad(url, context);
  const { code, warnings, errors } = await project.load({ ...request, file: fileURLToPath(request.file) });
  // This thread's console goes through the main thread, which may exit first.
  if (warnings.length > 0) writeSync(2, `${plainMessage(warnings, 'warning')}\n`);
  if (errors.length > 0) throw Object.assign(new CompileError(errors), { message: plainMessage(errors, 'error') });
  return { format: 'module', source: code, shortCircuit: true };
};
