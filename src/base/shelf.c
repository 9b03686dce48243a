#include "base/shelf.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUCKET_COUNT = 1 << 10
};

struct entry {
    const struct entry *older;
    size_t size;
    char name[]; /* the content follows it */
};

struct shelf {
    size_t room;
    atomic_size_t used;
    const struct entry *_Atomic buckets[BUCKET_COUNT];
};

struct shelf *shelf_new(size_t room) {
    room += sizeof(struct shelf);
    struct shelf *shelf =
        mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shelf == MAP_FAILED)
        g_error("out of memory");
    shelf->room = room;
    atomic_store(&shelf->used, sizeof *shelf);
    return shelf;
}

void shelf_free(struct shelf *shelf) {
    munmap(shelf, shelf->room);
}

void shelf_put(struct shelf *shelf, const char *name, GBytes *content) {
    size_t size;
    const void *bytes = g_bytes_get_data(content, &size);
    size_t name_size = strlen(name) + 1;
    size_t unit = alignof(struct entry);
    size_t whole = (sizeof(struct entry) + name_size + size + unit - 1) / unit * unit;
    size_t offset = atomic_fetch_add(&shelf->used, whole);
    if (offset + whole > shelf->room)
        return;
    struct entry *entry = (struct entry *)(void *)((char *)shelf + offset);
    entry->size = size;
    memcpy(entry->name, name, name_size);
    if (size > 0)
        memcpy(entry->name + name_size, bytes, size);
    while (!atomic_compare_exchange_weak(&shelf->buckets[g_str_hash(name) % BUCKET_COUNT],
                                         &entry->older, entry))
        continue;
}

GBytes *shelf_find(const struct shelf *shelf, const char *name) {
    const struct entry *entry = atomic_load(&shelf->buckets[g_str_hash(name) % BUCKET_COUNT]);
    while (entry != NULL && !g_str_equal(entry->name, name))
        entry = entry->older;
    return entry != NULL ? g_bytes_new_static(entry->name + strlen(name) + 1, entry->size) : NULL;
}
