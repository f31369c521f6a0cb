import { preprocess, type TranslationUnit, withPreprocessedSource } from '../translation-unit.ts';

/** A line of clang's preprocessed output, a character for each byte, with its place in the source. */
export interface PreprocessedLine {
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

/** The lines that hold something. `text`, if given, stands in for the unit's files and its `-D` and `-I` flags. */
export async function preprocessedLines(unit: TranslationUnit, text?: string): Promise<PreprocessedLine[]> {
  const read = text === undefined ? unit : withPreprocessedSource(unit, Buffer.from(text).toString('latin1'));
  const lines: PreprocessedLine[] = [];
  let [file, line] = ['', 0];
  for (const each of (await preprocess(read)).text.split('\n')) {
    const marker = /^#line (\d+) "(.*)"/.exec(each);
    if (marker) [file, line] = [unescaped(marker[2]), Number(marker[1])];
    else if (each.trim()) lines.push({ file, line: line++, text: each });
    else line++;
  }
  return lines;
}

/** Clang writes a name's bytes beyond ASCII in octal. */
function unescaped(name: string): string {
  const bytes = name.replace(
    /\\(?:(\d{3})|(.))/g,
    (_, octal, plain) => plain ?? String.fromCharCode(Number(`0o${octal}`)),
  );
  return Buffer.from(bytes, 'latin1').toString();
}
