// Buffer objects. The device is a memory file that holds them all, so the runtime's mmap needs no help.
#include "driver.h"
#include <fcntl.h>
#include <sys/mman.h>

#define MAX_BUFFERS (1 << 16)
#define FILE_ALIGNMENT 0x10000ull

static struct Buffer buffers[MAX_BUFFERS];
static int file;
static uint64_t fileSize = FILE_ALIGNMENT;

int createDeviceFile(void) { return file = memfd_create("vgpu", MFD_CLOEXEC); }

static uint32_t addBuffer(struct Buffer buffer) {
  uint32_t handle = 1;
  while (buffers[handle].bytes)
    if (++handle == MAX_BUFFERS) FAIL("too many buffers");
  buffers[handle] = buffer;
  return handle;
}

uint32_t createBuffer(uint64_t size) {
  uint64_t offset = fileSize;
  fileSize += (size + FILE_ALIGNMENT - 1) & -FILE_ALIGNMENT;
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  if (bytes == MAP_FAILED || ftruncate(file, fileSize)) FAIL("out of memory");
  return addBuffer((struct Buffer){.bytes = bytes, .size = size, .fileOffset = offset});
}

uint32_t wrapUserMemory(void *bytes, uint64_t size) { return addBuffer((struct Buffer){.bytes = bytes, .size = size}); }

struct Buffer *bufferOf(uint32_t handle) {
  if (handle >= MAX_BUFFERS || !buffers[handle].bytes) FAIL("there is no buffer %u", handle);
  return &buffers[handle];
}

void closeBuffer(uint32_t handle) {
  struct Buffer *buffer = bufferOf(handle);
  if (buffer->fileOffset) {
    munmap(buffer->bytes, buffer->size);
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, buffer->fileOffset, buffer->size);
  }
  buffer->bytes = NULL;
}
