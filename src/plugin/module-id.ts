/**
 * Module ids for Rollup, Rolldown and Vite, which all read more into a query than is there: they normalise it as a
 * path (`link=../../math.cl`), choose plugins by its ending (`D=FILE=a.json`), and decode it once more in a URL
 * (`D=N=7%2510`). So a query that is not plain travels in base64.
 */

import { posix } from 'node:path';
import { type ImportRequest, parseRequest } from '../project/request.ts';

const ENCODED = 'base64=';
const PLAIN_TEXT = /^[\w=&,+./-]*$/;
const FOREIGN_ENDING = /\.(?!cl$|spv$)\w*[a-z]\w*$/i;

export function toModuleId({ file, query }: ImportRequest): string {
  const isPlain = PLAIN_TEXT.test(query) && posix.normalize(query) === query && !FOREIGN_ENDING.test(query);
  return `${file}?${isPlain ? query : ENCODED + Buffer.from(query).toString('base64url')}`;
}

export function parseModuleId(id: string): ImportRequest | undefined {
  const request = parseRequest(id);
  if (!request?.query.startsWith(ENCODED)) return request;
  return { ...request, query: Buffer.from(request.query.slice(ENCODED.length), 'base64url').toString() };
}
