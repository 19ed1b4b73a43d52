/* Stands in for Blackmagic's library, with the function tables of version LAYOUT: 5, 6, or another.
 * A call to any slot that it does not expect crashes. Its picture is white, blue, green and red,
 * and it crashes, hangs or turns the picture a quarter clockwise on a clip with that word in its name.
 * With BESIDE, it loads the library of that name when it opens a clip. */

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CODE(name) ((uint32_t)(name[0] << 24 | name[1] << 16 | name[2] << 8 | name[3]))
#define NEWER (LAYOUT != 5)

typedef struct { void **table; } Object;
typedef struct { unsigned char bytes[16]; } Id;
typedef struct { uint32_t type; const char *text; } Variant;

static const char *const CODEC_IDS[] = {
    "\x55\x8A\xBA\x39\xB3\x44\x4E\x9B\xA4\x84\x11\x6C\xF2\xA4\xB5\xC6",
    "\xC2\x5C\x15\xE2\xD1\xD0\x47\x43\x9E\xA8\xF2\x1F\x69\x75\x1A\xF3",
    "some later thing",
};
static const char CONFIGURATION_ID[] = "\x26\x7E\x98\x66\xFB\x40\x4B\xFB\x8B\xF8\x96\xEA\x3F\x7D\xA3\x6E";

static Object factory, codec, configuration, clip, attributes, reading, frame, decoding, image, *callback;
static uint32_t threads, divisor, rec709_settings, pixels[640 * 352 + 64];
static int is_prepared, is_working, is_turned;
static pthread_t worker;
static char clip_name[4096];

static void require(int condition) { if (!condition) abort(); }
static int give(Object **out, Object *object) { *out = object; return 0; }
static int report(int slot, Object *job, Object *result) {
    ((void (*)(Object *, Object *, int, Object *))callback->table[slot])(callback, job, 0, result);
    return 0;
}

static int count_reference(Object *self) { return 1; }
static int query(Object *self, Id id, Object **out) {
    if (self == &codec && !memcmp(id.bytes, CODEC_IDS[LAYOUT - 5], 16)) return give(out, &codec);
    if (self == &codec && !memcmp(id.bytes, CONFIGURATION_ID, 16)) return give(out, &configuration);
    return (int)0x80004002;
}

static int create_codec(Object *self, Object **out) { puts("Libraries do print"); fflush(stdout); return give(out, &codec); }
static int set_threads(Object *self, uint32_t count) { threads = count; return 0; }
static int set_callback(Object *self, Object *given) { callback = given; return 0; }
static int prepare(Object *self, uint32_t pipeline) { is_prepared = pipeline == CODE("cpub"); return 0; }
static int flush(Object *self) { if (is_working) pthread_join(worker, NULL); return is_working = 0; }
static int open_clip(Object *self, const char *path, Object **out) {
    snprintf(clip_name, sizeof clip_name, "%s", strrchr(path, '/'));
#ifdef BESIDE
    if (!dlopen(BESIDE, RTLD_NOW)) return (int)0x80004005;
#endif
    is_turned = strstr(clip_name, "turn") != NULL;
    return access(path, R_OK) ? (int)0x80004005 : give(out, &clip);
}

static int clone_attributes(Object *self, Object **out) { return give(out, &attributes); }
static int set_attribute(Object *self, uint32_t which, Variant *value) {
    rec709_settings += value->type == 7 && !strcmp(value->text, "Rec.709");
    return 0;
}
static int create_reading(Object *self, uint64_t index, Object **out) { return give(out, &reading); }
static void *read_frame(void *unused) {
    require(is_prepared && threads >= 1 && threads <= 2 && !strstr(clip_name, "crash"));
    while (strstr(clip_name, "hang")) pause();
    report(3, &reading, &frame);
    return NULL;
}
static int submit_reading(Object *self) { is_working = 1; return pthread_create(&worker, NULL, read_frame, NULL); }

/* As the real one may, it gives a quarter for an eighth. */
static int set_scale(Object *self, uint32_t scale) { divisor = scale == CODE("full") ? 1 : scale == CODE("half") ? 2 : 4; return 0; }
static int set_format(Object *self, uint32_t format) { require(format == CODE("rgba")); return 0; }
static int create_decoding(Object *self, Object *of_clip, Object *of_frame, Object **out) {
    require(of_clip == &attributes && rec709_settings == 2 && !of_frame);
    return give(out, &decoding);
}
static int get_width(Object *self, uint32_t *out) { *out = (is_turned ? 352 : 640) / divisor; return 0; }
static int get_height(Object *self, uint32_t *out) { *out = (is_turned ? 640 : 352) / divisor; return 0; }
static int submit_decoding(Object *self) {
    const uint32_t colours[2][4] = {{0xFFFFFFFF, 0xFFFF0000, 0xFF00FF00, 0xFF0000FF}, {0xFF00FF00, 0xFFFFFFFF, 0xFF0000FF, 0xFFFF0000}};
    uint32_t width, height;
    get_width(self, &width), get_height(self, &height);
    for (uint32_t at = 0; at < width * height; at++) pixels[at] = colours[is_turned][at % width * 2 / width + at / width * 2 / height * 2];
    report(4 + NEWER, &decoding, NULL);
    return report(5 + NEWER, &decoding, &image);
}

static int get_pixels(Object *self, void **out) { *out = pixels; return 0; }
static int get_size(Object *self, uint32_t *out) { *out = 4 * (640 * 352 / divisor / divisor + 64); return 0; }

#define TABLE(object, ...) \
    static void *object##_table[32] = {query, count_reference, count_reference, __VA_ARGS__}; \
    object.table = object##_table

Object *CreateBlackmagicRawFactoryInstance(void) {
    TABLE(factory, [3] = create_codec);
    TABLE(codec, [3] = open_clip, [5 + 2 * NEWER] = set_callback, [6 + 2 * NEWER] = prepare, [8 + 2 * NEWER] = flush);
    TABLE(configuration, [6] = set_threads);
    TABLE(clip, [12] = clone_attributes, [18] = create_reading);
    TABLE(attributes, [4] = set_attribute);
    TABLE(reading, [3] = submit_reading);
    TABLE(frame, [9] = set_scale, [11] = set_format, [14] = create_decoding);
    TABLE(decoding, [3] = submit_decoding);
    TABLE(image, [3] = get_width, [4] = get_height, [5] = get_pixels, [8] = get_size);
    return &factory;
}
