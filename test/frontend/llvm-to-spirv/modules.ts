import { readLlvm } from '../../../src/frontend/llvm/read-llvm.ts';
import { llvmToSpirv } from '../../../src/frontend/llvm-to-spirv/llvm-to-spirv.ts';

/** Declares each intrinsic and built-in that `text` calls, with the types of its first call. */
function declarationsFor(text) {
  const calls = text.matchAll(/call (.+?) (@(?:llvm\.|_Z)[\w.]+)\((.*)\)$/gm);
  const typeOf = (arg) => arg.replace(/( align \d+)? \S+$/, '');
  const declarations = [...calls].map(([, result, name, args]) => [
    name,
    `declare ${result} ${name}(${args.split(', ').map(typeOf)})`,
  ]);
  return [...new Map(declarations).values()].join('\n');
}

/** LLVM IR whose kernel `run` has `body`, the buffers `%out` and `%in`, and the work-item's `%id`. */
export function kernelText(body, rest = '') {
  const text = `${rest.replace(/^ +(?=[@%!}]|define|declare)(?!%\w+ = (?!type))/gm, '')}
define spir_kernel void @run(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
${body}
  ret void
}`;
  return `${text}\n${declarationsFor(text)}\n`;
}

export const translate = (body, rest) => llvmToSpirv(readLlvm(kernelText(body, rest)));
