/** The launch does not fit the kernel: its sizes or its arguments are wrong. */
export class LaunchError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'LaunchError';
  }
}
