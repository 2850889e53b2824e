// Preloaded into ksplit. Counts its writes, renames and removals below the
// folder WATCHED. At number STEP it gets the signal SIGNAL, or, if that is 0,
// the disk is full from then on.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int isFull(const char *path) {
  static int steps;
  const char *watched = getenv("WATCHED");
  if (strncmp(path, watched, strlen(watched)) != 0 || ++steps < atoi(getenv("STEP")))
    return 0;
  int number = atoi(getenv("SIGNAL"));
  if (number != 0)
    kill(getpid(), number);
  return number == 0;
}

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

ssize_t write(int file, const void *bytes, size_t count) {
  char link[32], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0 && isFull(path)) {
    errno = ENOSPC;
    return -1;
  }
  return NEXT(write)(file, bytes, count);
}

int rename(const char *from, const char *to) {
  isFull(to);
  return NEXT(rename)(from, to);
}

int remove(const char *path) {
  isFull(path);
  return NEXT(remove)(path);
}
