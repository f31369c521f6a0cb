// A stand-in for Linux's i915 driver, preloaded into the process that uses the GPU. It owns the buffers, and hands
// each batch to the virtual GPU in the parent process.
#pragma once
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define POINTER(value) ((void *)(uintptr_t)(value))
#define FAULT_STATUS 70
#define FAIL(...) (fprintf(stderr, "vgpu: " __VA_ARGS__), fputc('\n', stderr), _exit(FAULT_STATUS))

struct Device {
  int id, revision, subslices, eusPerSubslice, hasComputeEngine, isDiscrete;
};

struct Buffer {
  void *bytes;
  uint64_t size;
  uint64_t fileOffset; // Where the device file maps it; 0 for the process's own memory.
  uint32_t tiling;
};

// One buffer of a batch, and where the GPU sees it.
struct Binding {
  const struct Buffer *buffer;
  uint64_t address;
};

// buffers.c
int createDeviceFile(void);
uint32_t createBuffer(uint64_t size);
uint32_t wrapUserMemory(void *bytes, uint64_t size);
struct Buffer *bufferOf(uint32_t handle);
void closeBuffer(uint32_t handle);

// gpu.c
struct Device connectToGpu(void);
void runBatch(uint32_t context, uint64_t start, const struct Binding *bindings, uint32_t count);

// i915.c. Returns 0 or an errno.
int answerIoctl(const struct Device *device, unsigned long request, void *argument);
