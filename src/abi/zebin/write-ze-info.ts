import { Document, isScalar, Scalar, visit } from 'yaml';
import type { Binary } from '../../kernel/binary.ts';
import { argumentInfo } from './describe-arguments.ts';
import type { ZeInfo, ZeKernel } from './ze-info.ts';

/** The version whose keys we write. Runtimes accept any minor version, but a newer one rejects a key that it lacks. */
const VERSION = '1.20';

/** What the compiler has decided of a kernel's entry. */
export type ZebinPayload = Omit<ZeKernel, 'name'>;

function describeKernel({ name, payload, usesBarrier, scratchBytes }: Binary<ZebinPayload>): ZeKernel {
  return {
    name,
    ...payload,
    execution_env: { ...payload.execution_env, ...(usesBarrier && { barrier_count: 1 }) },
    per_thread_memory_buffers: scratchBytes ? [{ type: 'scratch', usage: 'single_space', size: scratchBytes }] : [],
  };
}

/** The runtime reads only a little of YAML: no empty lists, numbers in brackets, and one kind of quoting. */
function toYaml(info: ZeInfo): string {
  const document = new Document(info, (_, value) => (Array.isArray(value) && value.length === 0 ? undefined : value), {
    aliasDuplicateObjects: false,
  });
  visit(document, {
    Seq(_, node) {
      node.flow = node.items.every(isScalar);
    },
    Scalar(_, node) {
      if (typeof node.value === 'string' && !/^[A-Za-z_]\w*$/.test(node.value)) node.type = Scalar.QUOTE_SINGLE;
    },
  });
  return `---\n${document.toString({ lineWidth: 0, singleQuote: true })}...\n`;
}

export function writeZeInfo(binaries: readonly Binary<ZebinPayload>[]): string {
  return toYaml({
    version: VERSION,
    kernels: binaries.map(describeKernel),
    kernels_misc_info: binaries.map(({ name, args }) => ({ name, args_info: args.map(argumentInfo) })),
  });
}
