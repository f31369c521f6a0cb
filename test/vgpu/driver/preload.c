// The functions of libc that are replaced. They show one render node, and hide every real one.
#include "driver.h"
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libdrm/drm.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct Device device;
static int deviceFile = -1;

static void start(void) {
  device = connectToGpu();
  deviceFile = createDeviceFile();
}

static int isInDri(const char *path) { return !strncmp(path, "/dev/dri", strlen("/dev/dri")); }

static int isDevice(int file) {
  struct stat given, ours;
  return !fstat(file, &given) && !fstat(deviceFile, &ours) && given.st_dev == ours.st_dev && given.st_ino == ours.st_ino;
}

static int openFile(const char *path, int flags, int mode) {
  if (!isInDri(path)) return openat(AT_FDCWD, path, flags, mode);
  if (strcmp(path, "/dev/dri/renderD128")) return errno = ENOENT, -1;
  pthread_once(&started, start);
  return fcntl(deviceFile, F_DUPFD_CLOEXEC, 0);
}

EXPORT int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
  va_end(rest);
  return openFile(path, flags, mode);
}

EXPORT int open64(const char *path, int flags, ...) __attribute__((alias("open")));
EXPORT int __open_2(const char *path, int flags) { return openFile(path, flags, 0); }
EXPORT int __open64_2(const char *path, int flags) { return openFile(path, flags, 0); }

EXPORT DIR *opendir(const char *path) { return isInDri(path) ? (errno = ENOENT, NULL) : REAL(opendir)(path); }

EXPORT int ioctl(int file, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !isDevice(file)) return REAL(ioctl)(file, request, argument);
  pthread_mutex_lock(&lock);
  int error = answerIoctl(&device, request, argument);
  pthread_mutex_unlock(&lock);
  return error ? (errno = error, -1) : 0;
}
