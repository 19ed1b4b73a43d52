// Loaded with LD_PRELOAD, it spoils a copy as a bad cable, a bad drive or a power cut would.
//
// FAULT:       what becomes of each read or write of FAULT_BYTES bytes in a file under FAULT_UNDER.
//              flip-read, flip-first-read, flip-write: one bit changes.
//              lose-write: half is written, and all is said to be.  split-write: half is, and is said to be.
//              fail-read, fail-write: EIO.  fill: ENOSPC.  run: the first runs FAULT_COMMAND.
// FOLD_UNDER:  names under this folder are the same in any letter case.
// KILL_AT:     the process is killed at its Nth write, flush, rename or new folder.
// STEPS_LOG:   this file is given how many of those there were.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define FOLDED(path) fold(path, (char[PATH_MAX]){0})

static atomic_long steps;

// Its children load this too.
static int is_rushes(void) {
    return !strcmp(program_invocation_short_name, "rushes");
}

static void step(void) {
    if (is_rushes() && ++steps == atol(getenv("KILL_AT") ?: "0")) kill(getpid(), SIGKILL);
}

__attribute__((destructor)) static void log_steps(void) {
    FILE *log = getenv("STEPS_LOG") && steps ? fopen(getenv("STEPS_LOG"), "we") : NULL;
    if (log) fprintf(log, "%ld", (long)steps), fclose(log);
}

static int is_due(const char *fault, int file, size_t bytes) {
    if (!getenv("FAULT") || strcmp(getenv("FAULT"), fault) || !is_rushes()) return 0;
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return bytes == strtoul(getenv("FAULT_BYTES"), NULL, 10) && readlink(link, path, sizeof path - 1) > 0 &&
           strstr(path, getenv("FAULT_UNDER")) == path;
}

static int is_first(void) {
    static atomic_int count;
    return count++ == 0;
}

static void run_if_due(int file, size_t bytes) {
    if (is_due("run", file, bytes) && is_first() && system(getenv("FAULT_COMMAND"))) abort();
}

ssize_t read(int file, void *buffer, size_t wanted) {
    ssize_t count = REAL(read)(file, buffer, wanted);
    run_if_due(file, count);
    if (is_due("fail-read", file, count)) return errno = EIO, -1;
    if (is_due("flip-read", file, count) || (is_due("flip-first-read", file, count) && is_first()))
        ((char *)buffer)[count / 2] ^= 1;
    return count;
}

ssize_t write(int file, const void *buffer, size_t count) {
    struct stat found;
    if (!fstat(file, &found) && S_ISREG(found.st_mode)) step();
    run_if_due(file, count);
    if (is_due("fail-write", file, count)) return errno = EIO, -1;
    if (is_due("fill", file, count)) return errno = ENOSPC, -1;
    if (is_due("split-write", file, count)) return REAL(write)(file, buffer, count / 2);
    if (is_due("lose-write", file, count)) return REAL(write)(file, buffer, count / 2) < 0 ? -1 : (ssize_t)count;
    ssize_t written = REAL(write)(file, buffer, count);
    if (is_due("flip-write", file, count)) {
        char flipped = ((const char *)buffer)[count - 1] ^ 1;
        if (pwrite(file, &flipped, 1, lseek(file, 0, SEEK_CUR) - 1) != 1) abort();
    }
    return written;
}

// Spells each name of a path as the one that is there, if any is.
static const char *fold(const char *path, char *folded) {
    const char *top = getenv("FOLD_UNDER");
    if (!top || (uintptr_t)path < 2 || strstr(path, top) != path) return path;
    strcpy(folded, path);
    for (char *slash = strchr(folded + strlen(top), '/'); slash; slash = strchr(slash + 1, '/')) {
        size_t length = strcspn(slash + 1, "/");
        *slash = 0;
        DIR *folder = REAL(opendir)(folded);
        *slash = '/';
        for (struct dirent *entry; folder && (entry = readdir(folder));)
            if (strlen(entry->d_name) == length && !strncasecmp(entry->d_name, slash + 1, length))
                memcpy(slash + 1, entry->d_name, length);
        if (folder) closedir(folder);
    }
    return folded;
}

DIR *opendir(const char *path) {
    return REAL(opendir)(FOLDED(path));
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *found) {
    return REAL(statx)(folder, FOLDED(path), flags, mask, found);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
    va_end(rest);
    return REAL(open64)(FOLDED(path), flags, mode);
}

int mkdir(const char *path, mode_t mode) {
    step();
    return REAL(mkdir)(FOLDED(path), mode);
}

int rename(const char *from, const char *to) {
    step();
    return REAL(rename)(FOLDED(from), FOLDED(to));
}

// A file is given its times just before its name.
int futimens(int file, const struct timespec times[2]) {
    step();
    return REAL(futimens)(file, times);
}

int fsync(int file) {
    step();
    return REAL(fsync)(file);
}

int fdatasync(int file) {
    step();
    return REAL(fdatasync)(file);
}
