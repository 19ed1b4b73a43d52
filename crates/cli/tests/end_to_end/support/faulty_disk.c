// Loaded with LD_PRELOAD, it makes a folder behave as a drive that is slow, busy or dead.
//
// HANG_UNDER:     paths that start with this hang for as long as the file HANG_WHILE exists.
// SLOW_UNDER:     Rushes waits at each such path, for as long as the file SLOW_WHILE exists.
// OVERREAD_UNDER: reads of such files tell Rushes of more bytes than it asked for, so it panics.
// GROW_AT:        this file gains the next byte of GROW_FROM whenever its size is asked.
// PULL_AT:        opening a folder whose path starts with this first renames PULL_FROM to PULL_TO.
// NO_LINKS:       there are no hard links, and no rename that cannot replace, as on exFAT.
// NO_WATCHES:     inotify has no watches left.
// NO_REALPATH:    realpath fails for Rushes with the number that a virtual drive gives on Windows.
// FDATASYNC_ERRNO: fdatasync, which stands for macOS's F_FULLFSYNC, fails with this number.
// FLUSH_LOG:      this file gains a line for each such failure, and for each fsync.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define SLOW_MICROSECONDS 10000

static int starts_with(const char *path, const char *variable) {
    const char *text = getenv(variable);
    return (uintptr_t)path > 1 && text && strstr(path, text) == path;
}

// Its children load this too.
static int is_rushes(void) {
    return !strcmp(program_invocation_short_name, "rushes");
}

static void hang(const char *path) {
    while (starts_with(path, "HANG_UNDER") && access(getenv("HANG_WHILE"), F_OK) == 0) usleep(10000);
}

static void delay(const char *path) {
    if (is_rushes() && starts_with(path, "SLOW_UNDER") && access(getenv("SLOW_WHILE"), F_OK) == 0)
        usleep(SLOW_MICROSECONDS);
}

static void grow(const char *path) {
    if (!starts_with(path, "GROW_AT")) return;
    int from = open(getenv("GROW_FROM"), O_RDONLY | O_CLOEXEC), to = open(path, O_WRONLY | O_CLOEXEC);
    off_t size = lseek(to, 0, SEEK_END);
    char next;
    if (pread(from, &next, 1, size) == 1 && pwrite(to, &next, 1, size) != 1) abort();
    close(from);
    close(to);
}

DIR *opendir(const char *path) {
    hang(path);
    delay(path);
    if (starts_with(path, "PULL_AT")) rename(getenv("PULL_FROM"), getenv("PULL_TO"));
    return REAL(opendir)(path);
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *found) {
    hang(path);
    delay(path);
    grow(path);
    return REAL(statx)(folder, path, flags, mask, found);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
    va_end(rest);
    delay(path);
    return REAL(open64)(path, flags, mode);
}

static ssize_t overread(int file, ssize_t count, size_t wanted) {
    if (count <= 0 || !getenv("OVERREAD_UNDER") || !is_rushes()) return count;
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    int is_under = readlink(link, path, sizeof path - 1) > 0 && starts_with(path, "OVERREAD_UNDER");
    return is_under ? (ssize_t)wanted + 1 : count;
}

ssize_t read(int file, void *buffer, size_t wanted) {
    return overread(file, REAL(read)(file, buffer, wanted), wanted);
}

ssize_t pread64(int file, void *buffer, size_t wanted, off64_t offset) {
    return overread(file, REAL(pread64)(file, buffer, wanted, offset), wanted);
}

int inotify_add_watch(int instance, const char *path, uint32_t mask) {
    if (!getenv("NO_WATCHES")) return REAL(inotify_add_watch)(instance, path, mask);
    errno = ENOSPC;
    return -1;
}

char *realpath(const char *path, char *resolved) {
    // Looked up by name alone, it may be glibc's old one, which cannot allocate.
    if (!getenv("NO_REALPATH") || !is_rushes())
        return resolved ? REAL(realpath)(path, resolved) : canonicalize_file_name(path);
    errno = 1005;
    return NULL;
}

static void log_flush(const char *outcome, int file) {
    FILE *log = getenv("FLUSH_LOG") ? fopen(getenv("FLUSH_LOG"), "ae") : NULL;
    if (!log) return;
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0) fprintf(log, "%s %s\n", outcome, path);
    fclose(log);
}

int fdatasync(int file) {
    if (!getenv("FDATASYNC_ERRNO")) return REAL(fdatasync)(file);
    log_flush("refused", file);
    errno = atoi(getenv("FDATASYNC_ERRNO"));
    return -1;
}

int fsync(int file) {
    log_flush("flushed", file);
    return REAL(fsync)(file);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    if (!getenv("NO_LINKS")) return REAL(linkat)(from_folder, from, to_folder, to, flags);
    errno = EPERM;
    return -1;
}

// Rushes calls renameat2 directly, where only a filter in the kernel can refuse it.
__attribute__((constructor)) static void refuse_exclusive_renames(void) {
    if (!getenv("NO_LINKS")) return;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[4])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RENAME_NOREPLACE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        fputs("skipped: this system does not let a test refuse renames\n", stderr);
}
