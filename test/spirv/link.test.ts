import { expect, test } from 'vitest';
import { link } from '../../src/spirv/link.ts';
import { Op } from '../../src/spirv/op.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { reflect } from '../../src/spirv/reflect.ts';
import { oracleTest } from '../support/oracle.ts';
import { CALLEE, CALLER } from './modules.ts';
import { assemble, compileGlsl, disassemble, kernelModule, outputOf, save, validate } from './tools.ts';

const linkTest = (name, body) => oracleTest(['spirv-as', 'spirv-val', 'spirv-dis', 'spirv-link'], name, body);
const linkTexts = (texts, options) =>
  link(
    texts.map((text) => assemble(text)),
    options,
  );

function validText(bytes) {
  validate(bytes);
  return disassemble(bytes);
}

const countOf = (text, word) => text.split(word).length - 1;

/** A module with one function of `%type`, which it imports and calls if `linkage` is Import. */
function functionModule(linkage, globals, name = 'f') {
  const body = '%entry = OpLabel\nOpReturnValue %p';
  const caller = `%g = OpFunction %type None %fn\n%q = OpFunctionParameter %type\n%start = OpLabel
    %r = OpFunctionCall %type %f %q\nOpReturnValue %r\nOpFunctionEnd`;
  return kernelModule({
    head: `OpDecorate %f LinkageAttributes "${name}" ${linkage}`,
    globals: `${globals}\n%fn = OpTypeFunction %type %type`,
    code: `%f = OpFunction %type None %fn\n%p = OpFunctionParameter %type
      ${linkage === 'Import' ? `OpFunctionEnd\n${caller}` : `${body}\nOpFunctionEnd`}`,
  });
}

const pointerTo = (pointee, storage = 'CrossWorkgroup') => `%to = ${pointee}\n%type = OpTypePointer ${storage} %to`;
const FLOAT = '%type = OpTypeFloat 32';

linkTest('imports are resolved, duplicates go, and literals stay', () => {
  const text = validText(linkTexts([CALLER, CALLEE]));
  expect(text).toMatch(/OpSwitch %\w+ %\w+ 4294967298 %\w+ 3 %\w+/);
  expect(text).toMatch(/vloadn %\w+ %\w+ 2\n/);
  expect(text).toMatch(/OpFunctionCall %uint %pick /);
  expect(text).toContain('OpString "kernel_arg_type.main.int*,"');
  for (const once of ['OpCapability Kernel', 'OpExtInstImport', 'OpTypeVoid', 'OpTypeInt 64'])
    expect(countOf(text, once)).toBe(1);
  expect(text.match(/LinkageAttributes.*/g)).toEqual(['LinkageAttributes "__spirv_BuiltInWorkDim" Import']);
});

linkTest("the functions have the same instructions as spirv-link's", () => {
  const modules = [CALLEE, CALLER].map((text) => assemble(text));
  const code = (bytes) => {
    const opcodes = readSpirv(bytes).instructions.map(({ opcode }) => opcode);
    return opcodes.slice(opcodes.indexOf(Op.Function));
  };
  expect(code(link(modules))).toEqual(
    code(
      outputOf(
        'spirv-link',
        modules.map((bytes) => save(bytes)),
      ),
    ),
  );
});

linkTest('the result has the highest version, and lists the variables that this version wants', () => {
  const interfaceSize = (version) => {
    const linked = link([assemble(CALLER), assemble(CALLEE, version)]);
    expect(reflect(linked).version).toBe(version);
    return countOf(validText(linked).match(/"main".*/)[0], '%');
  };
  expect([interfaceSize('1.2'), interfaceSize('1.4')]).toEqual([1, 2]);
});

linkTest('a library keeps its exports and open imports, and links again', () => {
  const library = linkTexts([CALLEE, functionModule('Import', FLOAT)], { createLibrary: true });
  expect(validText(library).match(/"\w+" \w+port/g)).toEqual([
    '"pick" Export',
    '"table" Export',
    '"__spirv_BuiltInWorkDim" Import',
    '"f" Import',
  ]);
  const linked = link([library, assemble(CALLER), assemble(functionModule('Export', FLOAT))]);
  expect(countOf(validText(linked), 'LinkageAttributes')).toBe(1);
});

linkTest('built-in imports stay, once each', () => {
  for (const name of ['_Z12get_image_dim14ocl_image2d_ro', '__clc_unsupported:pipes', 'llvm.trap']) {
    const module = functionModule('Import', FLOAT, name);
    expect(countOf(validText(linkTexts([module, module])), `"${name}" Import`)).toBe(1);
  }
});

linkTest('recursive types match when their structure does', () => {
  const list = (value) =>
    `OpTypeForwardPointer %type CrossWorkgroup\n%node = OpTypeStruct ${value} %type\n%type = OpTypePointer CrossWorkgroup %node`;
  const text = validText(linkTexts([functionModule('Import', list('%uint')), functionModule('Export', list('%uint'))]));
  expect([countOf(text, 'OpTypeStruct'), countOf(text, 'OpTypeForwardPointer')]).toEqual([1, 1]);
  expect(() => linkTexts([functionModule('Import', list('%uint')), functionModule('Export', list('%ulong'))])).toThrow(
    'mismatched type',
  );
});

linkTest('a pointer to bytes or to an incomplete struct matches any pointer, through casts', () => {
  for (const pointee of ['OpTypeInt 8 0', 'OpTypeOpaque "struct.s"']) {
    const modules = [
      functionModule('Import', pointerTo(pointee)),
      functionModule('Export', pointerTo('OpTypeFloat 32')),
    ];
    expect(countOf(validText(linkTexts(modules)), 'OpBitcast')).toBe(2);
  }
});

linkTest('pointers match when their pointees differ only in spelling', () => {
  const record = (length, pointee) =>
    `%n = OpConstant ${length}\n%a = OpTypeArray %uint %n\n%e = ${pointee}
    %q1 = OpTypePointer CrossWorkgroup %e\n${pointerTo('OpTypeStruct %a %q1')}`;
  const linkWith = (globals) =>
    linkTexts([functionModule('Import', record('%uint 4', 'OpTypeFloat 32')), functionModule('Export', globals)]);
  expect(countOf(validText(linkWith(record('%ulong 4', 'OpTypeInt 8 0'))), 'OpBitcast')).toBe(2);
  for (const other of [record('%ulong 5', 'OpTypeInt 8 0'), record('%uint 4', 'OpTypeVector %uint 2')])
    expect(() => linkWith(other)).toThrow('mismatched type');
});

linkTest('link-once copies become one', () => {
  const copy = functionModule('LinkOnceODR', FLOAT).replace('%std', 'OpExtension "SPV_KHR_linkonce_odr"\n%std');
  expect(countOf(validText(linkTexts([copy, copy, functionModule('Import', FLOAT)])), 'OpFunctionEnd')).toBe(2);
});

linkTest('errors name the symbol and the module', () => {
  const [imports, exports] = [functionModule('Import', FLOAT), functionModule('Export', FLOAT)];
  const packed = (text) => text.replace('OpDecorate', 'OpDecorate %type CPacked\nOpDecorate');
  const struct = '%type = OpTypeStruct %uint %ulong';
  const cases = [
    [[CALLER], 'module 1: error: missing symbol "pick": no module exports it\nmodule 1: error: missing symbol "table"'],
    [[functionModule('Import', FLOAT, '_Z5blendf')], 'missing symbol "_Z5blendf"'],
    [[exports, imports, exports], 'module 3: error: duplicate symbol "f": module 1 also exports it'],
    [[CALLER, CALLEE, CALLER], 'module 3: error: duplicate symbol: module 1 also has the kernel entry point "main"'],
    [
      [imports, functionModule('Export', pointerTo('OpTypeVector %uint 4'))],
      'module 1: error: mismatched type of symbol "f": float(float) here, but global uint4*(global uint4*) in module 2',
    ],
    [[functionModule('Import', struct), packed(functionModule('Export', struct))], 'mismatched type of symbol "f"'],
    [
      [
        functionModule('Import', pointerTo('OpTypeInt 8 0')),
        functionModule('Export', pointerTo('OpTypeInt 8 0', 'Workgroup')),
      ],
      'mismatched type',
    ],
    [[functionModule('Import', FLOAT, 'table'), CALLEE], 'mismatched type of symbol "table"'],
    [
      [exports, kernelModule({ model: 'Physical32 OpenCL' })],
      'module 2: error: different addressing model: Physical32 here, but Physical64 in module 1',
    ],
    [
      [exports, kernelModule({ model: 'Physical64 GLSL450' })],
      'module 2: error: different memory model: GLSL450 here, but OpenCL in module 1',
    ],
  ];
  for (const [texts, message] of cases) expect(() => linkTexts(texts)).toThrow(message);
  const future = assemble(CALLEE).fill(2, 6, 7);
  expect(() => link([assemble(CALLER), future])).toThrow('module 2: error: unsupported SPIR-V version 2.0');
});

oracleTest(['glslangValidator', 'spirv-val'], 'linked shader stages keep their own blocks', () => {
  const stage = (name, block, use) =>
    compileGlsl(name, `layout(binding = 0) uniform ${block} { vec4 of${block}; };\n${use} = of${block}; }`);
  const linked = link([
    stage('vert', 'A', 'void main() { gl_Position'),
    stage('frag', 'B', 'layout(location = 0) out vec4 o; void main() { o'),
  ]);
  validate(linked);
  const blocks = reflect(linked).entryPoints.map(({ uniforms }) =>
    uniforms.map(({ type, members }) => `${type}.${members[0].name}`),
  );
  expect(blocks).toEqual([['A.ofA'], ['B.ofB']]);
});

test('link wants binaries', () => {
  expect(() => link([])).toThrow('no modules to link');
  expect(() => link(['a.spv'])).toThrow('an array of SPIR-V binaries');
});
