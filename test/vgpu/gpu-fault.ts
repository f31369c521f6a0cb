/** A batch did something wrong, or something that the virtual GPU does not model. */
export class GpuFault extends Error {}
