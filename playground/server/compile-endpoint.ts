import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Plugin } from 'vite';
import { COMPILE_PATH, type CompileRequest, toJson } from '../protocol.ts';
import { compileDraft } from './compile-draft.ts';

const MAX_REQUEST_BYTES = 1_000_000;

/** Compiles what is typed in the page. */
export function compileEndpoint(): Plugin {
  return {
    name: 'playground:compile',
    configureServer({ middlewares }) {
      middlewares.use(COMPILE_PATH, async (request, response, next) => {
        const draft = await readDraft(request);
        if (!draft) {
          response.writeHead(400).end(`POST JSON of at most ${MAX_REQUEST_BYTES} bytes, with a source and a platform`);
          return;
        }
        compileDraft(draft).then((result) => {
          response.setHeader('content-type', 'application/json').end(toJson(result));
        }, next);
      });
    },
  };
}

async function readDraft(request: IncomingMessage): Promise<CompileRequest | undefined> {
  // A page of another site cannot send this content type without asking first, and Vite refuses it then.
  const isJson = request.method === 'POST' && request.headers['content-type'] === 'application/json';
  if (!isJson || !(Number(request.headers['content-length']) <= MAX_REQUEST_BYTES)) return undefined;
  const body = (await json(request).catch(() => undefined)) as CompileRequest | undefined;
  return typeof body?.source === 'string' ? body : undefined;
}
