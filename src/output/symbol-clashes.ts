/** Finds the names that keep our C headers from compiling, alone or together. */

export interface CHeader {
  /** What to call the header in a message. */
  origin: string;
  text: string;
  /** Headers of one group are made for separate C files, and may define the same functions. */
  group?: string;
}

/** Every header of ours starts a definition in the first column, in one of these two ways. */
const DEFINITION = /^(?:static )?const [^=\n]*?(\w+)(?:\[\])? =|^static inline .*\n(\w+)\(/gm;

const KEYWORDS = new Set(
  `alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl const const_cast constexpr
  continue decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto
  if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
  register reinterpret_cast restrict return short signed sizeof static static_assert static_cast struct switch template
  this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor
  xor_eq`.split(/\s+/),
);

const RENAME_FUNCTION = 'rename the function';

/** A message for each pair of headers that clash, with its remedy. `prefixKey` is how the user would set a prefix. */
export function symbolClashes(headers: CHeader[], prefixKey: string): string[] {
  const definers = new Map<string, CHeader>();
  const messageByPair = new Map<string, string>();
  for (const header of headers) {
    for (const [, variable, wrapper] of header.text.matchAll(DEFINITION)) {
      const name = variable ?? wrapper;
      const first = definers.get(name);
      const pair = `${first?.origin}\0${header.origin}`;
      if (!first) definers.set(name, header);
      if (KEYWORDS.has(name)) {
        const remedy = wrapper ? RENAME_FUNCTION : `choose another ${prefixKey}`;
        messageByPair.set(name, `${header.origin} defines ${name}, which is a keyword of C or C++; ${remedy}`);
      } else if (first === header) {
        const remedy = `rename one of the kernels, or compile each with its own entry and ${prefixKey}`;
        messageByPair.set(pair, `${header.origin} defines ${name} twice, and will not compile; ${remedy}`);
      } else if (first && !messageByPair.has(pair) && !(wrapper && first.group && first.group === header.group)) {
        const remedy = wrapper ? RENAME_FUNCTION : `give each its own ${prefixKey}`;
        const problem = `${first.origin} and ${header.origin} both define ${name}, so no C file can include both`;
        messageByPair.set(pair, `${problem}; ${remedy}`);
      }
    }
  }
  return [...messageByPair.values()];
}
