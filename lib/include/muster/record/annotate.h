/* A program's own states and counters, for `muster trace record`. From C or C++, on any thread, between MPI_Init and
 * MPI_Finalize. There is no muster library to link, and the calls do nothing in a run that is not recorded. */
#ifndef MUSTER_RECORD_ANNOTATE_H
#define MUSTER_RECORD_ANNOTATE_H

#include <dlfcn.h>
#include <stddef.h>

struct muster_annotations {
    void (*enter)(const char* name);
    void (*leave)(void);
    void (*counter)(const char* name, double value);
};

/* Looked up by name, because the linker settles a weak symbol for good in a program of fixed position. */
static inline const struct muster_annotations* muster_find_annotations(void) {
    static const void* found;
    static int has_looked;
    if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
        void* const program = dlopen(NULL, RTLD_LAZY);
        __atomic_store_n(&found, program ? dlsym(program, "muster_annotations_1") : NULL, __ATOMIC_RELAXED);
        __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
    }
    return (const struct muster_annotations*)__atomic_load_n(&found, __ATOMIC_RELAXED);
}

/* Begins a state on this thread. States nest. */
static inline void muster_record_enter(const char* name) {
    if (muster_find_annotations()) {
        muster_find_annotations()->enter(name);
    }
}

/* Ends the state that this thread began last. */
static inline void muster_record_leave(void) {
    if (muster_find_annotations()) {
        muster_find_annotations()->leave();
    }
}

static inline void muster_record_counter(const char* name, double value) {
    if (muster_find_annotations()) {
        muster_find_annotations()->counter(name, value);
    }
}

#endif
