import { DeviceError } from '../errors.ts';

export const DEVICE_NOT_FOUND = -1;
export const PLATFORM_NOT_FOUND = -1001;

const countingDown = (first: number, names: string): [number, string][] =>
  names.split(/\s+/).map((name, i) => [first - i, `CL_${name}`]);

const NAMES = new Map([
  ...countingDown(
    DEVICE_NOT_FOUND,
    `DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE OUT_OF_RESOURCES
    OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH IMAGE_FORMAT_NOT_SUPPORTED
    BUILD_PROGRAM_FAILURE MAP_FAILURE MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE`,
  ),
  ...countingDown(
    -30,
    `VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR MEM_OBJECT
    IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM PROGRAM_EXECUTABLE KERNEL_NAME
    KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE WORK_ITEM_SIZE
    GLOBAL_OFFSET EVENT_WAIT_LIST EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL GLOBAL_WORK_SIZE PROPERTY
    IMAGE_DESCRIPTOR`.replace(/\w+/g, 'INVALID_$&'),
  ),
  ...countingDown(PLATFORM_NOT_FOUND, 'PLATFORM_NOT_FOUND_KHR'),
]);

const FREE_MEMORY = 'use smaller buffers, or release those that are no longer needed';
const FIND_FAULT = 'the kernel may have left its buffers or run too long, which the simulator can show';
const OTHER_ARGUMENTS = "with this driver's macros the source declares other arguments than it was compiled with";

const REMEDIES: Record<string, string> = {
  CL_DEVICE_NOT_AVAILABLE: 'another program may be holding the device',
  CL_COMPILER_NOT_AVAILABLE: 'this driver cannot build source; open another device',
  CL_MEM_OBJECT_ALLOCATION_FAILURE: FREE_MEMORY,
  CL_OUT_OF_HOST_MEMORY: FREE_MEMORY,
  CL_INVALID_BUFFER_SIZE: 'it is larger than this device can allocate at once; split it',
  CL_OUT_OF_RESOURCES: FIND_FAULT,
  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: FIND_FAULT,
  CL_INVALID_IMAGE_SIZE: 'it is larger than this device allows',
  CL_BUILD_PROGRAM_FAILURE: 'mend what the log names, or guard it with the macro of the extension that it needs',
  CL_INVALID_BINARY: "update Intel's compute runtime, or check that the zebin is whole and for this GPU",
  CL_INVALID_KERNEL_NAME: "this driver's macros may leave the kernel out of the source",
  CL_INVALID_ARG_INDEX: OTHER_ARGUMENTS,
  CL_INVALID_ARG_SIZE: OTHER_ARGUMENTS,
  CL_INVALID_KERNEL_ARGS: OTHER_ARGUMENTS,
  CL_INVALID_WORK_GROUP_SIZE: 'choose a local size that divides global: not every device has ragged groups',
  CL_INVALID_WORK_ITEM_SIZE: 'choose a smaller local size',
};

/** `action` completes "cannot …". */
export function statusError(status: number, action: string, log?: string): DeviceError {
  const code = NAMES.get(status) ?? `OpenCL error ${status}`;
  const remedy = code in REMEDIES ? `; ${REMEDIES[code]}` : '';
  return new DeviceError(`cannot ${action}: ${code}${remedy}`, { code, log });
}

export function check(status: number, action: string): void {
  if (status !== 0) throw statusError(status, action);
}
