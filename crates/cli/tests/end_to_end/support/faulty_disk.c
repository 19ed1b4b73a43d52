// Loaded with LD_PRELOAD, it makes a folder behave as a share that has died.
//
// HANG_UNDER:   paths that start with this hang for as long as the file HANG_WHILE exists.
// PULL_AT:      opening a folder whose path starts with this first renames PULL_FROM to PULL_TO.
// NO_WATCHES:   inotify has no watches left.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int starts_with(const char *path, const char *variable) {
    const char *text = getenv(variable);
    return (uintptr_t)path > 1 && text && strstr(path, text) == path;
}

static void hang(const char *path) {
    while (starts_with(path, "HANG_UNDER") && access(getenv("HANG_WHILE"), F_OK) == 0) usleep(10000);
}

DIR *opendir(const char *path) {
    hang(path);
    if (starts_with(path, "PULL_AT")) rename(getenv("PULL_FROM"), getenv("PULL_TO"));
    return REAL(opendir)(path);
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *found) {
    hang(path);
    return REAL(statx)(folder, path, flags, mask, found);
}

int inotify_add_watch(int instance, const char *path, uint32_t mask) {
    if (!getenv("NO_WATCHES")) return REAL(inotify_add_watch)(instance, path, mask);
    errno = ENOSPC;
    return -1;
}
