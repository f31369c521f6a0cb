/** OpenCL is missing, a device cannot run a kernel, or a driver has refused something. */
export class DeviceError extends Error {
  /** OpenCL's name for the error, such as `CL_OUT_OF_RESOURCES`, when a driver gave one. */
  readonly code: string | undefined;
  /** What the driver's compiler wrote, after a failed build. */
  readonly log: string | undefined;

  constructor(message: string, { code, log, ...options }: ErrorOptions & { code?: string; log?: string } = {}) {
    super(log ? `${message}\n${log}` : message, options);
    this.name = 'DeviceError';
    this.code = code;
    this.log = log;
  }
}
