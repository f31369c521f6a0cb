/** Binds the system's OpenCL loader through koffi, on first use. */

import { promisify } from 'node:util';
import { DeviceError } from '../errors.ts';
import { type OpenCl, PROTOTYPES } from './functions.ts';

type Koffi = typeof import('koffi');

interface Loader {
  library: string;
  remedy: string;
}

const UNIX_LOADER: Loader = {
  library: 'libOpenCL.so.1',
  remedy: "install the loader and your GPU's driver: on Debian and Ubuntu, ocl-icd-libopencl1 and intel-opencl-icd",
};

const LOADERS: Partial<Record<NodeJS.Platform, Loader>> = {
  win32: { library: 'OpenCL.dll', remedy: "install your GPU's graphics driver, which brings it" },
  darwin: { library: '/System/Library/Frameworks/OpenCL.framework/OpenCL', remedy: 'use a macOS that has OpenCL' },
};

/** A driver's compiler runs on the stack of the call, and expects a thread's usual size. koffi's default is 128 KB. */
const STACK_BYTES = 8 << 20;

async function importKoffi(): Promise<Koffi> {
  // Named at run time, so that a bundler leaves the native module alone.
  const name = ['koffi'].join();
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).default;
  } catch (cause) {
    throw new DeviceError("OpenCL is reached through the package koffi, which did not load; run 'npm install koffi'", {
      cause,
    });
  }
}

/** Returns false if other code in the process has already used koffi, which fixes its settings. */
function enlargeStacks(koffi: Koffi): boolean {
  if (koffi.config().async_stack_size! >= STACK_BYTES) return true;
  try {
    koffi.config({ async_stack_size: STACK_BYTES });
    return true;
  } catch {
    return false;
  }
}

function openLoader(koffi: Koffi): ReturnType<Koffi['load']> {
  const { library, remedy } = LOADERS[process.platform] ?? UNIX_LOADER;
  const path = process.env.CLC_OPENCL_LIBRARY || library;
  try {
    return koffi.load(path);
  } catch (cause) {
    throw new DeviceError(`there is no OpenCL loader: ${path} did not load; ${remedy}`, { cause });
  }
}

async function bind(): Promise<OpenCl> {
  const koffi = await importKoffi();
  const hasLargeStacks = enlargeStacks(koffi);
  const loader = openLoader(koffi);
  const bindings = Object.entries(PROTOTYPES).map(([name, prototype]) => {
    const call = loader.func(prototype.replace('(', `cl${name}(`));
    // The calling thread's stack is the larger one, and a build that blocks is better than one that overflows.
    const staysOnThread = name === 'BuildProgram' && !hasLargeStacks;
    const later = staysOnThread ? async (...args: unknown[]) => call(...args) : promisify(call.async);
    return [name, Object.assign(call, { later })];
  });
  return Object.fromEntries(bindings);
}

let loaded: Promise<OpenCl> | undefined;

export function loadOpenCl(): Promise<OpenCl> {
  loaded ??= bind();
  return loaded;
}
