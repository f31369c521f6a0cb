import { type ResolvedSettings, toBuildOptions, toCompileOptions } from '../../config/settings.ts';
import { Build } from '../../driver/build.ts';
import { type InspectedKernel, inspectKernels } from '../../driver/inspect.ts';
import { checkCompileOptions } from '../../driver/options/options.ts';
import { printSpirv } from '../../spirv/print-spirv.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';
import { reflectModule } from '../../spirv/reflect.ts';
import { type Command, defineCommand } from '../command.ts';
import { describeInterface } from '../describe-interface.ts';
import { helpColumns, UsageError } from '../getopt.ts';
import { KERNEL_OPTIONS, RUN_OPTIONS, readSources, requireTarget, SOURCE_OPTIONS } from '../setting-options.ts';
import { displayPath, printDiagnostics } from '../terminal.ts';

/** One view of the source or of a kernel, as data for --json and as text. */
interface Section {
  view: string;
  kernel?: string;
  data: unknown;
  text: string;
}

type Shown = Pick<Section, 'data' | 'text'>;

const plain = (text: string): Shown => ({ data: text, text });

/** Each instruction follows its offset, by which the simulator names it. A comment names the source line wherever it changes. */
function annotatedAssembly({ listing }: InspectedKernel<unknown>): string {
  let previous = '';
  const lines = listing.flatMap(({ offset, text, position }) => {
    const place = position?.line ? `${displayPath(position.file)}:${position.line}` : previous;
    const comment = place === previous ? [] : [`// ${place}`];
    previous = place;
    const [label] = /^\n\w+:(?=\n)/.exec(text) ?? [''];
    const start = `/* 0x${offset.toString(16).padStart(4, '0')} */ `;
    const instruction = text
      .slice(label.length)
      .trimStart()
      .replaceAll('\n', `\n${' '.repeat(start.length)}`);
    return [...(label ? [label] : []), ...comment, start + instruction];
  });
  return lines.join('\n');
}

function shownPasses({ passes }: InspectedKernel<unknown>): Shown {
  const shown = passes.flatMap(({ name, text }, i) => (text === undefined ? [] : [{ number: i + 1, name, text }]));
  if (shown.length === 0) throw new UsageError('--after names no pass that ran; --show passes lists them');
  return { data: shown, text: shown.map(({ number, name, text }) => `// after ${number} ${name}\n${text}`).join('\n') };
}

function shownStats({ stats }: InspectedKernel<unknown>): Shown {
  const { sharedBytes, scratchBytes, occupancy, ...counts } = stats;
  const { threads, maxThreads, limitedBy, groupSize } = occupancy;
  const share = `${Math.round((100 * threads) / maxThreads)}%: ${threads} of a subslice's ${maxThreads} threads`;
  const text = helpColumns([
    ...Object.entries(counts).map(([name, count]): [string, string] => [name, String(count)]),
    ['shared memory', `${sharedBytes} bytes per work-group`],
    ['scratch', `${scratchBytes} bytes per thread`],
    ['occupancy', `${share}, in groups of ${groupSize}; limited by ${limitedBy}`],
  ]);
  return { data: stats, text };
}

const KERNEL_VIEWS: Record<string, (kernel: InspectedKernel<unknown>) => Shown> = {
  nir: ({ nirText }) => plain(nirText),
  passes: ({ passes }) => ({
    data: passes.map(({ name }) => name),
    text: helpColumns(passes.map(({ name }, i) => [String(i + 1), name])),
  }),
  after: shownPasses,
  asm: (kernel) => ({ data: kernel.listing, text: annotatedAssembly(kernel) }),
  stats: shownStats,
};
const ALL_VIEWS = ['interface', 'llvm', 'spirv', 'nir', 'asm', 'stats'];
const VIEWS = [...ALL_VIEWS, 'passes'];

function chosenViews(given: string[]): string[] {
  const views = given.flatMap((list) => list.split(',')).flatMap((view) => (view === 'all' ? ALL_VIEWS : [view]));
  const unknown = views.find((view) => !VIEWS.includes(view));
  if (unknown !== undefined)
    throw new UsageError(`unknown view '${unknown}'; --show takes ${VIEWS.join(', ')} and all`);
  return views;
}

async function sectionsOf(
  files: string[],
  settings: ResolvedSettings,
  chosen: string[],
  after: string[],
): Promise<Section[]> {
  const build = new Build(toBuildOptions(files, settings));
  const program = await build.program({ kernelsOnly: true, keepLlvm: chosen.includes('llvm') });
  const module = readSpirv(program.spirv, build.file);
  const sourceViews: Record<string, () => Shown> = {
    interface() {
      const data = reflectModule(module, settings.entry);
      return { data, text: describeInterface(data) };
    },
    llvm: () => plain(program.llvm ?? '; A SPIR-V input has no LLVM IR.'),
    spirv: () => plain(printSpirv(module)),
  };
  const byDefault = settings.platform && program.kernelNames.length > 0 ? ['interface', 'stats'] : ['interface'];
  const views = chosen.length > 0 ? chosen : byDefault;
  const needsKernels = views.some((view) => view in KERNEL_VIEWS);
  if (needsKernels) requireTarget({ ...settings, nir: false });
  const kernels = needsKernels
    ? await inspectKernels(build, program, checkCompileOptions(toCompileOptions(files, settings), ''), after)
    : {};
  printDiagnostics(build.report().warnings, 'warning');
  return views.flatMap((view): Section[] =>
    view in sourceViews
      ? [{ view, ...sourceViews[view]() }]
      : Object.entries(kernels).map(([kernel, inspected]) => ({ view, kernel, ...KERNEL_VIEWS[view](inspected) })),
  );
}

function asJson(sections: Section[]): string {
  const byView = sections.map(({ view, kernel, data }) => {
    const perKernel = sections.filter((each) => each.view === view).map((each) => [each.kernel, each.data]);
    return [view, kernel === undefined ? data : Object.fromEntries(perKernel)];
  });
  return JSON.stringify(Object.fromEntries(byView), null, 2);
}

function asText(sections: Section[]): string {
  const heading = ({ view, kernel }: Section): string =>
    `== ${view}${kernel === undefined ? '' : ` of ${kernel}`} ==\n`;
  return sections.map((each) => `${sections.length > 1 ? heading(each) : ''}${each.text.trimEnd()}`).join('\n\n');
}

export const command: Command = defineCommand({
  usage: '[options] <file>... [-- <clang arguments>]',
  description: `Shows the entry points of OpenCL C files or of one .spv file, which may hold OpenGL shaders, and with a
platform each kernel's statistics. --show picks other views; nir, asm, stats and passes need a platform.

  clc inspect shader.spv
  clc inspect blit.cl -p adl --show nir,asm
  clc inspect blit.cl -p adl --after lowerInt64,allocate`,
  options: {
    show: { short: 's', value: 'views', help: `${VIEWS.join(', ')} or all` },
    after: { value: 'passes', help: 'Show the IR after these passes, by name or by number' },
    json: { help: 'Print JSON, with a key for each view' },
    ...KERNEL_OPTIONS,
    ...SOURCE_OPTIONS,
    ...RUN_OPTIONS,
  },
  async run(line) {
    const after = line.all('after').flatMap((list) => list.split(','));
    const views = [...chosenViews(line.all('show')), ...(after.length > 0 ? ['after'] : [])];
    const { files, settings } = await readSources(line);
    const sections = await sectionsOf(files, settings, views, after);
    console.log(line.has('json') ? asJson(sections) : asText(sections));
    return 0;
  },
});
