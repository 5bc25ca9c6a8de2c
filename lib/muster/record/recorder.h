/* What the preloaded library asks of the recorder for one family of MPI libraries. */
#pragma once

#include <muster/record/annotate.h>

struct muster_recorder {
    /* Whether it was built for this MPI library. */
    int (*fits)(const char* path);
    /* The wrapper of the function with this name, as in "Send", which calls `real`. Null if it has none. */
    void* (*wrap)(const char* name, void* real);
    /* Takes the module at this address for a part of MPI. */
    void (*add_tool)(const void* address);
    struct muster_annotations annotations;
};

#define MUSTER_RECORDER_SYMBOL "muster_recorder_1"
