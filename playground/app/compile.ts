import { LaunchError, readZebin } from 'unplugin-clc/sim';
import { COMPILE_PATH, type CompileRequest, type CompileResponse, fromJson } from '../protocol.ts';

function failure(message: string): CompileResponse {
  return { kernels: [], warnings: [], errors: [{ file: '', line: 0, column: 0, message }] };
}

export async function askServer(request: CompileRequest, signal: AbortSignal): Promise<CompileResponse> {
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(COMPILE_PATH, { method: 'POST', headers, body: JSON.stringify(request), signal });
    if (response.ok) return fromJson(await response.text()) as CompileResponse;
    return failure(response.status === 400 ? await response.text() : 'the compiler failed; its terminal says more');
  } catch {
    return failure(
      "the compiler's server does not answer. Start it again with 'npm run playground'; your work is saved",
    );
  }
}

/** The kernels of anyone's zebin, as if they had just been compiled. */
export function openZebin(bytes: Uint8Array, platform: string): CompileResponse {
  try {
    const kernels = Object.values(readZebin(bytes, platform)).map((kernel) => ({ kernel }));
    return kernels.length > 0 ? { kernels, errors: [], warnings: [] } : failure('the zebin holds no kernel');
  } catch (error) {
    if (error instanceof LaunchError) return failure(error.message);
    throw error;
  }
}
