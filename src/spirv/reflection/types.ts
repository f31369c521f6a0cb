export interface Reflection {
  /** Of SPIR-V, such as "1.4". */
  version: string;
  entryPoints: ReflectedEntryPoint[];
}

export interface ReflectedEntryPoint {
  name: string;
  /** `kernel`, `vertex`, `tessellationControl`, `tessellationEvaluation`, `geometry`, `fragment` or `compute`. */
  stage: string;
  /** Present when the work-group size is fixed. */
  localSize?: number[];
  /** A kernel's arguments. A shader has none. */
  args: ReflectedArgument[];
  inputs: InterfaceVariable[];
  outputs: InterfaceVariable[];
  /** Default-block uniforms, uniform and storage blocks, and atomic counters. A kernel has none. */
  uniforms: InterfaceVariable[];
}

export interface ReflectedArgument {
  name?: string;
  type: string;
  /** Where a pointer points; `private` for a value. */
  addressSpace: string;
  /** Of an image or a pipe. */
  access?: Access;
}

export type Access = 'readOnly' | 'writeOnly' | 'readWrite' | 'none';

/** A variable, or a member of one. What the module does not say is absent. */
export interface InterfaceField {
  name?: string;
  /** As GLSL spells it, or for a kernel, OpenCL C. */
  type: string;
  /** SPIR-V's name, such as "FragCoord". */
  builtIn?: string;
  location?: number;
  component?: number;
  /** The dual-source blending index. */
  index?: number;
  binding?: number;
  descriptorSet?: number;
  /** In bytes: within a block, an atomic counter's buffer or a transform feedback buffer. */
  offset?: number;
  arrayStride?: number;
  matrixStride?: number;
  rowMajor?: true;
  interpolation?: 'smooth' | 'flat' | 'noperspective';
  centroid?: true;
  sample?: true;
  patch?: true;
  invariant?: true;
  /** Of the fragment depth. */
  depthLayout?: 'any' | 'greater' | 'less' | 'unchanged';
  /** GLSL's layout qualifier, such as "rgba32f". */
  imageFormat?: string;
  /** Of an image or a storage block. */
  access?: Access;
  coherent?: true;
  volatile?: true;
  restrict?: true;
  /** Of a struct or a block, or of the elements of an array of them. */
  members?: InterfaceField[];
}

export interface InterfaceVariable extends InterfaceField {
  kind: 'input' | 'output' | 'uniform' | 'uniformBlock' | 'storageBlock' | 'atomicCounter' | 'pushConstants';
}
