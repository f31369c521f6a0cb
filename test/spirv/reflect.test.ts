import { expect } from 'vitest';
import { isAnnotation } from '../../src/spirv/decorations.ts';
import { Decoration } from '../../src/spirv/enums.ts';
import { link } from '../../src/spirv/link.ts';
import { Op } from '../../src/spirv/op.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { reflect } from '../../src/spirv/reflect.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { oracleTest } from '../support/oracle.ts';
import { CALLEE, CALLER, FRAGMENT } from './modules.ts';
import { assemble, compileGlsl } from './tools.ts';

const glslTest = (name, body) => oracleTest('glslangValidator', name, body);
const byName = (variables) => Object.fromEntries(variables.map(({ name, ...rest }) => [name ?? rest.type, rest]));

function without(bytes, ...predicates) {
  const module = readSpirv(bytes);
  module.instructions = module.instructions.filter(
    (each) => !isAnnotation(each) || !predicates.some((test) => test(each)),
  );
  return writeSpirv(module);
}
const names = ({ opcode }) => opcode === Op.Name;
const locations = ({ opcode, operands }) => operands[opcode === Op.Decorate ? 1 : 2] === Decoration.Location;

glslTest("a fragment shader's inputs and outputs", () => {
  const [{ name, stage, inputs, outputs }] = reflect(compileGlsl('frag', FRAGMENT)).entryPoints;
  expect([name, stage]).toEqual(['main', 'fragment']);
  const [kind, interpolation] = ['input', 'smooth'];
  expect(byName(inputs)).toEqual({
    uv: { kind, type: 'vec2', location: 0, interpolation },
    fog: { kind, type: 'float', location: 0, component: 2, interpolation },
    tile: { kind, type: 'ivec3', location: 1, interpolation: 'flat' },
    edge: { kind, type: 'vec4', location: 2, interpolation: 'noperspective', centroid: true },
    cover: { kind, type: 'float', location: 3, interpolation, sample: true },
    gl_FragCoord: { kind, type: 'vec4', builtIn: 'FragCoord' },
    light: {
      kind,
      type: 'Lighting',
      location: 4,
      members: [
        { name: 'frame', type: 'mat3', location: 4, interpolation },
        { name: 'origin', type: 'dvec4', location: 7, interpolation: 'flat' },
        { name: 'colors', type: 'vec3[2]', location: 9, interpolation },
        { name: 'gain', type: 'float', location: 11, interpolation },
      ],
    },
  });
  expect(byName(outputs)).toEqual({
    blend: { kind: 'output', type: 'vec4', location: 0, index: 1 },
    gl_FragDepth: { kind: 'output', type: 'float', builtIn: 'FragDepth', depthLayout: 'greater' },
  });
});

glslTest('uniforms, used or not', () => {
  const [{ uniforms }] = reflect(compileGlsl('frag', FRAGMENT)).entryPoints;
  expect(uniforms).toHaveLength(7);
  expect(byName(uniforms)).toMatchObject({
    warp: { kind: 'uniform', type: 'mat2x3[4][2]', location: 7 },
    shadows: { kind: 'uniform', type: 'sampler2DArrayShadow', binding: 1 },
    target: { type: 'image2D', binding: 2, imageFormat: 'rgba8_snorm', access: 'writeOnly' },
    counts: { type: 'uimageBuffer', binding: 3, imageFormat: 'r32ui', access: 'readOnly', coherent: true },
    hits: { kind: 'atomicCounter', type: 'atomic_uint', binding: 0, offset: 8 },
    camera: {
      kind: 'uniformBlock',
      binding: 5,
      members: [
        { name: 'eye', type: 'vec3', offset: 0 },
        { name: 'view', type: 'mat4', offset: 16, rowMajor: true, matrixStride: 16 },
        { name: 'near', type: 'float[2]', offset: 80, arrayStride: 16 },
      ],
    },
    Points: {
      kind: 'storageBlock',
      binding: 6,
      access: 'readOnly',
      members: [{ offset: 0 }, { type: 'vec4[]', offset: 16 }],
    },
  });
});

glslTest('patch and invariant outputs, and built-in blocks', () => {
  const source = `layout(vertices = 3) out;
    layout(location = 1) patch out vec4 center;
    layout(location = 2) invariant out float weight[];
    void main() { center = gl_in[0].gl_Position; weight[gl_InvocationID] = 1; }`;
  const [{ stage, inputs, outputs }] = reflect(compileGlsl('tesc', source)).entryPoints;
  expect(stage).toBe('tessellationControl');
  expect(byName(outputs)).toMatchObject({ center: { patch: true }, weight: { type: 'float[3]', invariant: true } });
  expect(byName(inputs).gl_in.members[0]).toEqual({ name: 'gl_Position', type: 'vec4', builtIn: 'Position' });
});

glslTest("a compute shader's group size", () => {
  const bytes = compileGlsl('comp', 'layout(local_size_x = 8, local_size_y = 4) in; void main() {}');
  expect(reflect(bytes, 'main').entryPoints).toMatchObject([{ stage: 'compute', localSize: [8, 4, 1] }]);
});

glslTest('an input or output needs a Location unless it is built in', () => {
  const source =
    'layout(location = 0) in vec4 a; layout(location = 0) out B { vec2 b; }; void main() { gl_Position = a; b = a.xy; }';
  expect(() => reflect(without(compileGlsl('vert', source), locations))).toThrow(
    /^error: vertex entry point "main": input "a" is not built in, so it needs a Location\n.*output of type B is not built in[^\n]*$/,
  );
});

glslTest('a default-block uniform needs a name or a Location, unless it is bound', () => {
  const source = `layout(location = 0) uniform vec2 at; layout(binding = 0) uniform sampler2D map;
    void main() { gl_Position = textureLod(map, at, 0); }`;
  const bytes = compileGlsl('vert', source);
  for (const stripped of [names, locations])
    expect(reflect(without(bytes, stripped)).entryPoints[0].uniforms).toHaveLength(2);
  expect(() => reflect(without(bytes, names, locations))).toThrow(
    /^[^\n]*uniform of type vec2 has no name, so it needs a Location$/,
  );
});

glslTest('a missing entry point is reported with its stage and name', () => {
  const bytes = compileGlsl('frag', FRAGMENT);
  expect(() => reflect(bytes, 'main', 'vertex')).toThrow(
    'vertex entry point "main" not found; the module has fragment "main"',
  );
  expect(() => reflect(bytes, 'blit')).toThrow('error: entry point "blit" not found');
});

oracleTest('spirv-as', "a kernel's arguments and built-ins", () => {
  expect(reflect(link([assemble(CALLER), assemble(CALLEE)])).entryPoints).toEqual([
    {
      name: 'main',
      stage: 'kernel',
      args: [{ name: 'out', type: 'int*', addressSpace: 'global' }],
      inputs: [{ kind: 'input', type: 'uint', builtIn: 'WorkDim' }],
      outputs: [],
      uniforms: [],
    },
  ]);
});
