import { kernelModule } from './tools.ts';

/** Calls `pick` and reads `table`, both imported. */
export const CALLER = kernelModule({
  head: `OpEntryPoint Kernel %main "main"
    %types = OpString "kernel_arg_type.main.int*,"
    OpName %out "out"
    OpDecorate %pick LinkageAttributes "pick" Import
    OpDecorate %table LinkageAttributes "table" Import
    OpDecorate %table Constant`,
  globals: `%ptr = OpTypePointer CrossWorkgroup %uint
    %cptr = OpTypePointer UniformConstant %uint
    %cptrptr = OpTypePointer UniformConstant %cptr
    %pickType = OpTypeFunction %uint %ulong
    %mainType = OpTypeFunction %void %ptr
    %key = OpConstant %ulong 0x100000002
    %table = OpVariable %cptr UniformConstant
    %alias = OpVariable %cptrptr UniformConstant %table`,
  code: `%pick = OpFunction %uint None %pickType
    %unused = OpFunctionParameter %ulong
    OpFunctionEnd
    %main = OpFunction %void None %mainType
    %out = OpFunctionParameter %ptr
    %entry = OpLabel
    %picked = OpFunctionCall %uint %pick %key
    %loaded = OpLoad %uint %table Aligned 4
    %most = OpExtInst %uint %std u_max %picked %loaded
    OpStore %out %most Aligned 4
    OpReturn
    OpFunctionEnd`,
});

/** Exports `pick` and `table`. Its literals look like ids, and it needs a built-in that CALLER does not list. */
export const CALLEE = kernelModule({
  head: `OpName %pick "pick"
    OpDecorate %pick LinkageAttributes "pick" Export
    OpDecorate %table LinkageAttributes "table" Export
    OpDecorate %dim LinkageAttributes "__spirv_BuiltInWorkDim" Import
    OpDecorate %dim BuiltIn WorkDim
    OpDecorate %group Constant
    %group = OpDecorationGroup
    OpGroupDecorate %group %dim %table`,
  globals: `%cptr = OpTypePointer UniformConstant %uint
    %input = OpTypePointer Input %uint
    %pair = OpTypeVector %uint 2
    %pickType = OpTypeFunction %uint %ulong
    %seven = OpConstant %uint 7
    %zero = OpConstant %ulong 0
    %table = OpVariable %cptr UniformConstant %seven
    %dim = OpVariable %input Input`,
  code: `%pick = OpFunction %uint None %pickType
    %key = OpFunctionParameter %ulong
    %entry = OpLabel
    OpSwitch %key %other 0x100000002 %match 3 %other
    %match = OpLabel
    %dims = OpLoad %uint %dim
    OpReturnValue %dims
    %other = OpLabel
    %both = OpExtInst %pair %std vloadn %zero %table 2
    %first = OpCompositeExtract %uint %both 0
    OpReturnValue %first
    OpFunctionEnd`,
});

export const FRAGMENT = `
  layout(location = 0) in vec2 uv;
  layout(location = 0, component = 2) in float fog;
  layout(location = 1) flat in ivec3 tile;
  layout(location = 2) noperspective centroid in vec4 edge;
  layout(location = 3) sample in float cover;
  layout(location = 4) in Lighting { mat3 frame; flat dvec4 origin; vec3 colors[2]; float gain; } light;
  layout(location = 0, index = 1) out vec4 blend;
  layout(depth_greater) out float gl_FragDepth;
  layout(location = 7) uniform mat2x3 warp[4][2];
  layout(binding = 1) uniform sampler2DArrayShadow shadows;
  layout(binding = 2, rgba8_snorm) writeonly uniform image2D target;
  layout(binding = 3, r32ui) readonly coherent uniform uimageBuffer counts;
  layout(binding = 0, offset = 8) uniform atomic_uint hits;
  layout(binding = 5, std140) uniform Camera { vec3 eye; layout(row_major) mat4 view; float near[2]; } camera;
  layout(binding = 6, std430) readonly buffer Points { uint count; vec4 points[]; };
  void main() {
    atomicCounterIncrement(hits);
    imageStore(target, tile.xy, edge);
    gl_FragDepth = fog + cover + light.gain + gl_FragCoord.x;
    blend = vec4(uv, camera.near[1], points[count].x);
  }`;
