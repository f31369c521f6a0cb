// As much of i915's interface as Intel's compute runtime needs. A batch has ended by the time its ioctl returns.
#include "driver.h"
#include <errno.h>
#include <libdrm/i915_drm.h>
#include <string.h>
#include <time.h>

#define MEMORY_BYTES (8ull << 30)
#define TICKS_PER_SECOND 12500000 // As in ../clock.ts.

static int describeTopology(const struct Device *device, struct drm_i915_query_topology_info *info) {
  int count = device->subslices, maskBytes = (count + 7) / 8, euBytes = device->eusPerSubslice / 8;
  *info = (struct drm_i915_query_topology_info){
      .max_slices = 1,
      .max_subslices = count,
      .max_eus_per_subslice = device->eusPerSubslice,
      .subslice_offset = 1,
      .subslice_stride = maskBytes,
      .eu_offset = 1 + maskBytes,
      .eu_stride = euBytes,
  };
  info->data[0] = 1;
  for (int i = 0; i < count; i++) info->data[info->subslice_offset + i / 8] |= 1 << i % 8;
  memset(info->data + info->eu_offset, 0xff, euBytes * count);
  return sizeof *info + info->eu_offset + euBytes * count;
}

static int describeEngines(const struct Device *device, struct drm_i915_query_engine_info *info) {
  const int classes[] = {I915_ENGINE_CLASS_RENDER, I915_ENGINE_CLASS_COPY, I915_ENGINE_CLASS_COMPUTE};
  info->num_engines = device->hasComputeEngine ? 3 : 2;
  for (uint32_t i = 0; i < info->num_engines; i++) info->engines[i].engine.engine_class = classes[i];
  return sizeof *info + info->num_engines * sizeof *info->engines;
}

static int describeMemory(const struct Device *device, struct drm_i915_query_memory_regions *info) {
  const int classes[] = {I915_MEMORY_CLASS_SYSTEM, I915_MEMORY_CLASS_DEVICE};
  info->num_regions = device->isDiscrete ? 2 : 1;
  for (uint32_t i = 0; i < info->num_regions; i++) {
    struct drm_i915_memory_region_info *each = &info->regions[i];
    each->region.memory_class = classes[i];
    each->probed_size = each->unallocated_size = MEMORY_BYTES;
    each->probed_cpu_visible_size = each->unallocated_cpu_visible_size = MEMORY_BYTES;
  }
  return sizeof *info + info->num_regions * sizeof *info->regions;
}

// Returns the answer's size, or a negative errno.
static int describe(const struct Device *device, uint64_t topic, void *answer) {
  switch (topic) {
  case DRM_I915_QUERY_TOPOLOGY_INFO: return describeTopology(device, answer);
  case DRM_I915_QUERY_ENGINE_INFO: return describeEngines(device, answer);
  case DRM_I915_QUERY_MEMORY_REGIONS: return describeMemory(device, answer);
  default: return -EINVAL;
  }
}

static void query(const struct Device *device, struct drm_i915_query *request) {
  struct drm_i915_query_item *items = POINTER(request->items_ptr);
  for (uint32_t i = 0; i < request->num_items; i++) {
    uint64_t answer[128] = {0};
    int size = describe(device, items[i].query_id, answer);
    if (size > 0 && items[i].length >= size) memcpy(POINTER(items[i].data_ptr), answer, size);
    items[i].length = size;
  }
}

static int getParameter(const struct Device *device, struct drm_i915_getparam *request) {
  switch (request->param) {
  case I915_PARAM_CHIPSET_ID: *request->value = device->id; break;
  case I915_PARAM_REVISION: *request->value = device->revision; break;
  case I915_PARAM_HAS_EXEC_SOFTPIN: *request->value = 1; break;
  case I915_PARAM_HAS_SCHEDULER:
    *request->value = I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY | I915_SCHEDULER_CAP_PREEMPTION;
    break;
  case I915_PARAM_MMAP_GTT_VERSION: *request->value = 4; break;
  case I915_PARAM_CS_TIMESTAMP_FREQUENCY: *request->value = TICKS_PER_SECOND; break;
  default: return EINVAL;
  }
  return 0;
}

static int getContextParameter(struct drm_i915_gem_context_param *request) {
  if (request->param == I915_CONTEXT_PARAM_SSEU) return EINVAL;
  request->value = request->param == I915_CONTEXT_PARAM_GTT_SIZE ? 1ull << 48 : 1;
  return 0;
}

static void getVersion(struct drm_version *version) {
  if (version->name) strncpy(version->name, "i915", version->name_len);
  version->name_len = strlen("i915");
}

static uint64_t readClock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / (1000000000 / TICKS_PER_SECOND);
}

static void execute(struct drm_i915_gem_execbuffer2 *request) {
  struct drm_i915_gem_exec_object2 *objects = POINTER(request->buffers_ptr);
  uint32_t count = request->buffer_count;
  struct Binding bindings[count];
  for (uint32_t i = 0; i < count; i++) bindings[i] = (struct Binding){bufferOf(objects[i].handle), objects[i].offset};
  uint64_t batch = objects[request->flags & I915_EXEC_BATCH_FIRST ? 0 : count - 1].offset;
  runBatch(i915_execbuffer2_get_context_id(*request), batch + request->batch_start_offset, bindings, count);
}

int answerIoctl(const struct Device *device, unsigned long request, void *argument) {
  static uint32_t lastId;
  union {
    struct drm_gem_close close;
    struct drm_i915_gem_context_create context;
    struct drm_i915_gem_create create; // The extended request starts with the same fields.
    struct drm_i915_gem_get_tiling getTiling;
    struct drm_i915_gem_mmap_offset map;
    struct drm_i915_gem_set_tiling setTiling;
    struct drm_i915_gem_userptr user;
    struct drm_i915_gem_vm_control vm;
    struct drm_i915_reg_read clock;
  } *as = argument;

// By number alone, as some requests have grown.
#define ON(name) case _IOC_NR(DRM_IOCTL_##name)
  switch (_IOC_NR(request)) {
  ON(I915_GETPARAM): return getParameter(device, argument);
  ON(I915_GEM_CONTEXT_GETPARAM): return getContextParameter(argument);
  ON(I915_GEM_MMAP_OFFSET): return (as->map.offset = bufferOf(as->map.handle)->fileOffset) ? 0 : ENODEV;
  ON(VERSION): getVersion(argument); break;
  ON(I915_QUERY): query(device, argument); break;
  ON(I915_GEM_CONTEXT_CREATE_EXT): as->context.ctx_id = ++lastId; break;
  ON(I915_GEM_VM_CREATE): as->vm.vm_id = ++lastId; break;
  ON(I915_GEM_USERPTR): as->user.handle = wrapUserMemory(POINTER(as->user.user_ptr), as->user.user_size); break;
  ON(I915_GEM_CREATE):
  ON(I915_GEM_CREATE_EXT): as->create.handle = createBuffer(as->create.size); break;
  ON(GEM_CLOSE): closeBuffer(as->close.handle); break;
  ON(I915_GEM_SET_TILING): bufferOf(as->setTiling.handle)->tiling = as->setTiling.tiling_mode; break;
  ON(I915_GEM_GET_TILING): as->getTiling.tiling_mode = bufferOf(as->getTiling.handle)->tiling; break;
  ON(I915_REG_READ): as->clock.val = readClock(); break;
  ON(I915_GEM_EXECBUFFER2): execute(argument); break;
  ON(I915_GEM_CONTEXT_SETPARAM):
  ON(I915_GEM_CONTEXT_DESTROY):
  ON(I915_GEM_VM_DESTROY):
  ON(I915_GEM_WAIT):
  ON(I915_GEM_SET_DOMAIN):
  ON(I915_GET_RESET_STATS): break;
  default: return EINVAL;
  }
  return 0;
}
