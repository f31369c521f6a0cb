// Launches `any_alignment` on pointers into shared virtual memory, and writes its whole output buffer to stdout.
//   shared-pointers ZEBIN IN_START OUT_START
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
  if ((call) != CL_SUCCESS) return fprintf(stderr, "%s failed\n", #call), 1

enum { BYTES = 1024 };

int main(int argc, char **argv) {
  static unsigned char zebin[1 << 16];
  const unsigned char *binaries[] = {zebin};
  size_t size = fread(zebin, 1, sizeof zebin, fopen(argv[1], "rb"));

  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, binaries, NULL, NULL);
  CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "any_alignment", NULL);

  unsigned char bytes[BYTES], zeros[BYTES] = {0};
  for (int i = 0; i < BYTES; i++) bytes[i] = i % 251;
  unsigned char *in = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
  unsigned char *out = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, in, bytes, BYTES, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, out, zeros, BYTES, 0, NULL, NULL));

  const cl_uint skip = 3;
  const size_t items = 32;
  CHECK(clSetKernelArgSVMPointer(kernel, 0, out + atoi(argv[3])));
  CHECK(clSetKernelArgSVMPointer(kernel, 1, in + atoi(argv[2])));
  CHECK(clSetKernelArg(kernel, 2, sizeof skip, &skip));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, out, BYTES, 0, NULL, NULL));
  for (int i = 0; i < BYTES; i++) printf("%d ", bytes[i]);
  return 0;
}
