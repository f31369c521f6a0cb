import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTool, tempFolder } from '../support/oracle.ts';

const folder = tempFolder();
let count = 0;

export function save(content, extension = 'spv') {
  const path = join(folder, `file${count++}.${extension}`);
  writeFileSync(path, content);
  return path;
}

/** Runs a tool that takes `-o`, and returns what it wrote. */
export function outputOf(tool, args) {
  const path = save('');
  runTool(tool, [...args, '-o', path]);
  return new Uint8Array(readFileSync(path));
}

export const assemble = (text, version = '1.0', flags = []) =>
  outputOf('spirv-as', ['--target-env', `spv${version}`, ...flags, save(text, 'spvasm')]);

export const compileGlsl = (stage, source, flags = []) =>
  outputOf('glslangValidator', ['-G', ...flags, save(`#version 460\n${source}`, stage)]);

export const validate = (bytes) => runTool('spirv-val', [save(bytes)]);

export const disassemble = (bytes) => runTool('spirv-dis', ['--no-header', '--no-indent', save(bytes)]).stdout;

/** An OpenCL module in assembly, with the usual preamble and types around its parts. */
export const kernelModule = ({ head = '', globals = '', code = '', model = 'Physical64 OpenCL' }) => `
  OpCapability Addresses
  OpCapability Linkage
  OpCapability Kernel
  OpCapability Int8
  OpCapability Int64
  %std = OpExtInstImport "OpenCL.std"
  OpMemoryModel ${model}
  ${head}
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %ulong = OpTypeInt 64 0
  ${globals}
  ${code}`;
