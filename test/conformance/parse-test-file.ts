/** Reads the format of piglit's `cl-program-tester`: a `[config]` section, then `[test]` sections. */

const ARGUMENT =
  /^(?<index>\d+) (?<buffer>buffer )?(?<scalar>[a-z]+)(?<width>\d*)(?:\[(?<length>\d+)\])? (?<data>.+?)(?: tolerance (?<tolerance>\S+)(?<ulp> ulp)?)?$/;

const camelCase = (name) => name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const settingOf = (text, key) => new RegExp(`${key} (\\w+)`).exec(text)[1];

function parseSampler(text) {
  const sampler = {
    normalized: settingOf(text, 'normalized_coords') === '1',
    addressing: camelCase(settingOf(text, 'addressing_mode')),
    filter: camelCase(settingOf(text, 'filter_mode')),
  };
  return { index: Number.parseInt(text, 10), sampler };
}

/** Its pixels are written as a buffer's elements are. Piglit has only 2D images. */
function parseImage(text) {
  const size = ['image_width', 'image_height'].map((key) => Number(settingOf(text, key)));
  const [order, type] = ['order', 'data_type'].map((key) => camelCase(settingOf(text, `image_channel_${key}`)));
  const asBuffer = text.replace(/ image (\w+)/, ` buffer $1[${size[0] * size[1]}]`).replace(/ image_\w+ \w+/g, '');
  return { ...parseArgument(asBuffer), image: { size, order, type } };
}

function parseArgument(written) {
  const text = written.replace(/\s+/g, ' ');
  if (/^\d+ sampler /.test(text)) return parseSampler(text);
  if (/^\d+ image /.test(text)) return parseImage(text);
  const groups = ARGUMENT.exec(text)?.groups;
  if (!groups) throw new Error(`cannot read the argument '${text}'`);
  const words = groups.data.replace(/^repeat /i, '').split(' ');
  return {
    index: Number(groups.index),
    isBuffer: Boolean(groups.buffer),
    scalar: groups.scalar,
    width: Number(groups.width || 1),
    length: Number(groups.length ?? 1),
    isRandom: /^random$/i.test(groups.data),
    /** Repeated as often as needed; `null` for a null pointer or for local memory. */
    values: /^null$/i.test(groups.data) ? null : words,
    tolerance: Number(groups.tolerance ?? 0),
    inUlps: Boolean(groups.ulp),
  };
}

function parseSections(text) {
  const sections = [];
  for (const line of text
    .replace(/#.*/g, '')
    .replace(/\\\s*?\n/g, ' ')
    .split('\n')) {
    const [, key, value] = /^\s*(\w+)\s*:\s*(.*?)\s*$/.exec(line) ?? [];
    if (/^\s*\[\s*(config|test)\s*\]\s*$/.test(line)) sections.push({ arg_in: [], arg_out: [] });
    else if (key === 'arg_in' || key === 'arg_out') sections.at(-1)[key].push(value);
    else if (key) sections.at(-1)[key] = value;
    else if (line.trim()) throw new Error(`cannot read the line '${line}'`);
  }
  return sections;
}

function parseTest(settings) {
  const { dimensions = 1, global_size = '1 1 1', local_size = '1 1 1', global_offset = 'null' } = settings;
  const sizes = (text) =>
    /^null$/i.test(text) ? undefined : text.split(/\s+/).slice(0, Number(dimensions)).map(Number);
  return {
    kernel: settings.kernel_name,
    launch: { global: sizes(global_size), local: sizes(local_size), offset: sizes(global_offset) },
    inputs: settings.arg_in.map(parseArgument),
    outputs: settings.arg_out.map(parseArgument),
  };
}

/** A file without tests only has to build, or with `mustFail`, to be refused. */
export function parseTestFile(path, text) {
  const description = path.endsWith('.cl') ? (/\/\*!(.*)!\*\//s.exec(text)?.[1] ?? '') : text;
  const [config = {}, ...tests] = parseSections(description);
  return {
    source: config.program_source_file,
    flags: config.build_options?.split(/\s+/) ?? [],
    version: Number(config.clc_version_min ?? 0),
    extensions: config.require_device_extensions?.split(/\s+/) ?? [],
    /** Images and `printf` are not in Mesa's ABI. */
    needsRuntime: config.need_image_support === 'true' || /printf/.test(config.name),
    mustFail: /^(true|1)$/.test(config.expect_build_fail),
    // Arguments are read late, so that one of a kind that we lack fails only its own test.
    tests: tests.map((test, i) => ({
      name: test.name ?? `test ${i + 1}`,
      read: () => parseTest({ ...config, ...test }),
    })),
  };
}
