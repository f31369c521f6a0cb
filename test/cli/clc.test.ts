import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/support/package-file.ts';
import { storedBy, storing } from '../driver/fixtures.ts';
import { runBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const cwd = writeTree(tempFolder(), {
  'two.cl': storing(1, 'one') + storing(2, 'two'),
  'main.cl': `int twice(int);\n${storing('twice(VALUE)')}`,
  'math.cl': 'int twice(int x) { return 2 * x; }\n',
  'asm.cl': 'kernel void k(void) { __asm__("nop"); }\n',
  'other.json': { platform: 'dg2', D: ['VALUE=4'], link: 'math.cl' },
  'app/use.ts': "import { one } from '../two.cl?platform=adl';\n",
  'a.frag': `#version 450
    layout(location = 1) flat in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = uv.xyxy; }\n`,
});
const clc = (args) => runBin('clc', args, { cwd });
const read = (name) => readFileSync(join(cwd, name), 'utf8');

function succeed(args) {
  const { status, stdout, stderr } = clc(args);
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
}

test('the manual covers every command and option', () => {
  const manual = readFileSync(packageFile('docs/cli.md'), 'utf8');
  const commands = [...succeed('--help').matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
  expect(commands).toEqual(['compile', 'link', 'inspect', 'generate', 'types', 'devices', 'selftest']);
  const help = [
    ...commands.map((name) => succeed(`${name} -h`)),
    ...['intel_clc', 'mesa_clc'].map((bin) => runBin(bin, '-h').stdout),
  ].join('');
  for (const [option] of help.matchAll(/--[a-z][\w-]+/g)) expect(manual).toContain(option);
  expect(succeed('--version')).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("compile writes the format that the output's name implies", async () => {
  succeed('compile two.cl -p adl -o two.mjs');
  const module = await import(join(cwd, 'two.mjs'));
  expect([module.one, module.default].map(storedBy)).toEqual([1, 2]);
  succeed('compile two.cl -p adl -e one -o one.bin --depfile one.d');
  expect(new Uint8Array(readFileSync(join(cwd, 'one.bin')))).toEqual(module.one.code);
  expect(read('one.d')).toContain('two.cl');
  expect(succeed('compile two.cl -p adl --prefix p -o -')).toMatch(/p_one_sha1.*p_two_sha1/s);
  expect(succeed('compile math.cl --nir --gfx 12')).toContain('gfx12_clc_math_nir[]');
});

test('the config file gives defaults, and the command line wins', async () => {
  succeed('compile main.cl -c other.json -D VALUE=5 -o main.mjs');
  const { k } = await import(join(cwd, 'main.mjs'));
  expect([k.platform, storedBy(k)]).toEqual(['dg2', 10]);
});

test('link joins sources and modules, by way of a library too', async () => {
  succeed('compile main.cl -o main.spv -- -DVALUE=8');
  expect(clc('link main.spv -o x.spv')).toMatchObject({ status: 1, stderr: expect.stringContaining('twice') });
  succeed('link --create-library math.cl -o math.spv');
  succeed('link main.spv math.spv -o linked.spirv --depfile linked.d');
  expect(read('linked.d')).toMatch(/^linked\.spirv:.*main\.spv.*math\.spv\n$/s);
  succeed('compile linked.spirv -p adl -o linked.mjs');
  expect(storedBy((await import(join(cwd, 'linked.mjs'))).k)).toBe(16);
});

test('link refuses a module that holds a stub for an unsupported function', () => {
  succeed('compile asm.cl -o asm.spv');
  expect(clc('link asm.spv -o x.spv')).toMatchObject({
    status: 1,
    stderr: 'asm.cl:1:23: error: not supported: inline assembly\n',
  });
});

test('inspect shows the interface, and each stage on request', () => {
  expect(succeed('inspect two.cl -e one')).toMatch(/^SPIR-V 1\.\d\nkernel one\n {2}argument global int\* out\n$/);
  const all = succeed('inspect two.cl -p dg2 -e two --show all');
  expect(
    all
      .match(/^== .* ==$/gm)
      .join(' ')
      .replaceAll('=', ''),
  ).toMatch(/interface +llvm +spirv +nir of two +asm of two +stats of two/);
  expect(all).toContain('// two.cl:2\n');
  const json = JSON.parse(succeed('inspect two.cl -p dg2 --json'));
  expect([json.interface.entryPoints.length, Object.keys(json.stats)]).toEqual([2, ['one', 'two']]);
});

oracleTest('glslangValidator', 'inspect reflects a shader, which compile refuses', () => {
  runTool('glslangValidator', ['-G', 'a.frag', '-o', 'frag.spv'], { cwd });
  expect(succeed('inspect frag.spv')).toContain('fragment main\n  input vec2 uv  (location=1, interpolation=flat)\n');
  expect(clc('compile frag.spv -p adl -e main').stderr).toBe(
    "frag.spv: error: kernel entry point 'main' not found; the file defines no kernel, only the fragment shader 'main'\n",
  );
});

test('types writes the declarations of the imports', () => {
  expect(succeed('types')).toBe('wrote clc-env.d.ts\n');
  expect(read('clc-env.d.ts')).toContain('two.cl?platform=adl');
});

test.each([
  ['', 2, 'Usage: clc <command>'],
  ['constructor', 2, "unknown command 'constructor'"],
  ['compile', 2, "clc compile: no input file\nTry 'clc compile --help'."],
  ['compile two.cl -p adl -o a.exe', 2, "the name 'a.exe' implies no format"],
  ['compile two.cl -p adl -f code', 2, 'give --entry one of: one, two'],
  ['compile two.cl', 2, 'no platform is set; give --platform one of tgl'],
  ['compile math.cl --nir', 2, 'such as --gfx 12'],
  ['compile two.cl -p adl -cl-std=CL2.0', 2, "such as '-cl-std=CL2.0', go after '--'"],
  ['compile two.cl -p adl -D 1=2', 2, '-D must be NAME or NAME=VALUE'],
  ['compile two.cl -p adl -f header -o ./two.cl', 1, './two.cl: error: this file is an input'],
  ['compile . -p adl', 1, '.: error: cannot read the file: it is a folder'],
  ['compile two.cl -p adl --simd wide', 2, "--simd must be one of 8, 16, 32, not 'wide'"],
  ['compile two.cl -p adl -f header -o app', 1, 'app: error: cannot write the file: EISDIR'],
  ['inspect two.cl -s elf', 2, "unknown view 'elf'"],
  ['generate now', 2, "unexpected argument 'now'"],
  ['generate', 1, 'no clc.config.json'],
])('%j fails with status %i', (args, status, message) => {
  expect(clc(args)).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
});
