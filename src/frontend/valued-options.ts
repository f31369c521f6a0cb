/** Clang's options with a value, which may be joined to them or follow as the next word. */

const WITH_VALUE = /^(-[DUI]|-isystem|-iquote|-idirafter|-include|-imacros)(.*)$/s;

export interface ValuedOption {
  option: string;
  /** Empty when the value follows. */
  joined: string;
  takesPath: boolean;
}

export function valuedOption(word: string): ValuedOption | undefined {
  const [, option, joined] = WITH_VALUE.exec(word) ?? [];
  return option ? { option, joined, takesPath: option !== '-D' && option !== '-U' } : undefined;
}
