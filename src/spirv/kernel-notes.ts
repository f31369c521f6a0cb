/** Front ends leave what SPIR-V cannot say of a kernel in strings of the form `<key>.<kernel>.<text>`. */

export function kernelNote(strings: Iterable<string>, key: string, kernel: string): string | undefined {
  const prefix = `${key}.${kernel}.`;
  return [...strings].find((text) => text.startsWith(prefix))?.slice(prefix.length);
}

/** The types of the arguments as the source spells them, with signs and typedef names. */
export const argumentSpellings = (strings: Iterable<string>, kernel: string): string[] =>
  kernelNote(strings, 'kernel_arg_type', kernel)?.split(',') ?? [];

/** Clang gives each kernel a twin with this before its name, which holds the body and which other kernels call. */
export const KERNEL_TWIN = '__clang_ocl_kern_imp_';
