// Stands in for libvulkan.so.1 and passes every call to REAL_LOADER, until the driver is "reset":
// after CALLS_BEFORE_RESET calls that submit work or ask after it, all of those fail.

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_LOST = -4 };

typedef void *(*Lookup)(void *, const char *);
typedef int (*Call)(void *, uint64_t, uint64_t, uint64_t);

static Lookup device_lookup;
static atomic_int calls;

// Each of these takes at most four integers or pointers.
#define FAILING(name)                                                                   \
    static Call real_##name;                                                            \
    static int name(void *handle, uint64_t a, uint64_t b, uint64_t c) {                 \
        int is_reset = calls++ >= atoi(getenv("CALLS_BEFORE_RESET"));                   \
        return is_reset ? DEVICE_LOST : real_##name(handle, a, b, c);                   \
    }
FAILING(vkQueueSubmit)
FAILING(vkWaitSemaphores)
FAILING(vkGetSemaphoreCounterValue)

static void *look_up_for_device(void *device, const char *wanted) {
    void *real = device_lookup(device, wanted);
#define REPLACE(name) if (real && !strcmp(wanted, #name)) return real_##name = real, name;
    REPLACE(vkQueueSubmit)
    REPLACE(vkWaitSemaphores)
    REPLACE(vkGetSemaphoreCounterValue)
    return real;
}

void *vkGetInstanceProcAddr(void *instance, const char *wanted) {
    Lookup lookup = dlsym(dlopen(getenv("REAL_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr");
    void *real = lookup(instance, wanted);
    if (strcmp(wanted, "vkGetDeviceProcAddr")) return real;
    device_lookup = real;
    return look_up_for_device;
}
