#pragma once

#include <stddef.h>

struct target {
    /* Where the stub jumps. While it is null, the stub calls `target_of`. */
    void* address;
    /* What it will be, for a call whose first use is to be noticed. */
    void* watched;
};

/* One of MPI's functions, which this library exports under both of its names. */
struct function {
    /* Without "MPI_". */
    const char* name;
    /* Both have MPI_X first, and then PMPI_X. */
    void (*stubs[2])(void);
    struct target* targets;
};

extern const struct function functions[];
extern const size_t function_count;

void* target_of(const char* name, struct target* target);
