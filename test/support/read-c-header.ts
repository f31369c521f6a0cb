const camelCase = (name) => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());

/** The kernel in a header from `intel_clc`, ours or Mesa's, as far as `dispatch` needs it. */
export function readCHeader(header, platform) {
  const numbersIn = (table) => {
    const start = header.indexOf(`_${table}[] = {`);
    const body = header.slice(header.indexOf('{', start), header.indexOf('\n};', start));
    return body.match(/\w+/g)?.map((word) => (/^\d/.test(word) ? Number(word) : word)) ?? [];
  };
  const rowsIn = (table, width) =>
    numbersIn(table).flatMap((_, i, all) => (i % width === 0 ? [all.slice(i, i + width)] : []));

  const fields = {};
  for (const [, path, value] of header.matchAll(/^ +\.(?:base\.)?([\w.]+) = (\d+|true|false|\{.*\}),$/gm)) {
    const keys = camelCase(path).split('.');
    let holder = fields;
    for (const key of keys.slice(0, -1)) holder = holder[key] ??= {};
    holder[keys.at(-1)] = JSON.parse(value.replace('{', '[').replace('}', ']'));
  }
  const { argsSize, argCount, numRelocs, ...progData } = fields;
  return {
    platform,
    code: new Uint8Array(Uint32Array.from(numbersIn('code')).buffer),
    argsSize,
    args: rowsIn('args', 2).map(([offset, size]) => ({ offset, size })),
    relocs: rowsIn('relocs', 4).map(([id, type, offset, delta]) => ({
      id,
      type: type.endsWith('U32') ? 'u32' : 'movImm',
      offset,
      delta,
    })),
    progData,
  };
}
