// The connection to the virtual GPU. ../server.ts describes what is said.
#include "driver.h"
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/un.h>

#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

static FILE *toGpu, *fromGpu;

// The GPU has given its reason by the time it hangs up.
static const char *receiveLine(void) {
  static char line[128];
  if (!fgets(line, sizeof line, fromGpu)) _exit(FAULT_STATUS);
  return line;
}

struct Device connectToGpu(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", getenv("VGPU_SOCKET") ?: "");
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address)) FAIL("the virtual GPU is not running");
  toGpu = fdopen(connection, "w");
  fromGpu = fdopen(connection, "r");

  struct Device d;
  sscanf(receiveLine(), "%d %d %d %d %d %d", &d.id, &d.revision, &d.subslices, &d.eusPerSubslice, &d.hasComputeEngine,
         &d.isDiscrete);
  return d;
}

void runBatch(uint32_t context, uint64_t start, const struct Binding *bindings, uint32_t count) {
  fprintf(toGpu, "{\"pid\":%d,\"context\":%u,\"start\":%" PRIu64 ",\"buffers\":[", getpid(), context,
          start & ADDRESS_MASK);
  for (uint32_t i = 0; i < count; i++) {
    const struct Buffer *buffer = bindings[i].buffer;
    fprintf(toGpu, "%s{\"start\":%" PRIu64 ",\"size\":%" PRIu64 ",\"hostAddress\":%" PRIuPTR "}", i ? "," : "",
            bindings[i].address & ADDRESS_MASK, buffer->size, (uintptr_t)buffer->bytes);
  }
  fputs("]}\n", toGpu);
  fflush(toGpu);
  receiveLine();
}
