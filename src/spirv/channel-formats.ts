/** SPIR-V numbers an image's channel orders and types from 0, and OpenCL from these: `CL_R` and `CL_SNORM_INT8`. */
export const FIRST_CHANNEL_ORDER = 0x10b0;
export const FIRST_CHANNEL_TYPE = 0x10d0;
