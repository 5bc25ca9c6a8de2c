/* Prints what the C API reads of finished files, for tests/cli to compare with what it wrote.
 *   c-reader array NAME STEP ORIGIN SHAPE STRIDES GRID FILE...   doubles of two axes; lists are as in "1,2"
 *   c-reader trace BATCH FIRST LAST RANK FILE...                 a RANK of -1 stands for all */

#include <muster.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(muster_status status) {
    if (status != MUSTER_OK) {
        fprintf(stderr, "%s\n", muster_message());
        exit(2);
    }
}

static int64_t number(const char* text) { return strtoll(text, NULL, 10); }

static void read_array(const char* const* words, size_t count) {
    int64_t lists[3][2];
    for (int i = 0; i < 3; ++i) {
        lists[i][0] = number(words[2 + i]);
        lists[i][1] = number(strchr(words[2 + i], ',') + 1);
    }
    muster_reader* reader = NULL;
    check(muster_arrays_open(&reader, words + 6, count - 6,
                             &(muster_array_options){.grid = *words[5] ? words[5] : NULL}));
    const int64_t* steps = NULL;
    size_t step_count = 0;
    check(muster_steps(reader, &steps, &step_count));
    for (size_t i = 0; i < step_count; ++i) {
        printf("%" PRId64 " ", steps[i]);
    }
    puts("");
    if (step_count > 0) {
        check(muster_seek_step(reader, number(words[1])));
    }
    double cells[100];
    const size_t cell_count = (size_t)(lists[1][0] * lists[1][1]);
    check(muster_read_strided(reader, words[0], 2, lists[0], lists[1], lists[2], MUSTER_FLOAT64, cells, sizeof cells));
    for (size_t i = 0; i < cell_count; ++i) {
        printf("%g ", cells[i]);
    }
    check(muster_reader_close(&reader));
}

static void print_event(muster_trace* trace, const muster_event* event) {
    const char* name = NULL;
    const char* key = NULL;
    check(muster_trace_name(trace, event->name, &name, NULL));
    check(muster_trace_communicator(trace, event->communicator, &key));
    printf("%" PRId64 "|%" PRId64 "|%d|%d|%s|%d|%d|%" PRId64 "|%s|%s|%s|%g\n", event->time, event->begin, event->rank,
           (int)event->kind, name, event->peer, event->tag, event->bytes, key, event->operation ? event->operation : "",
           event->attributes ? event->attributes : "", event->value_type == MUSTER_FLOAT64 ? event->value.float64 : 0);
}

static void read_trace(const char* const* words, size_t count) {
    muster_trace* trace = NULL;
    check(muster_trace_open(&trace, words + 4, count - 4, NULL));
    muster_trace_summary summary;
    check(muster_trace_inquire(trace, &summary));
    printf("%" PRIu64 " events of %zu ranks, from %" PRId64 " to %" PRId64 "\n", summary.events, summary.rank_count,
           summary.first_time, summary.last_time);
    muster_event events[100];
    const size_t capacity = (size_t)number(words[0]);
    size_t filled = 0;
    /* A seek must forget what was read before it. */
    check(muster_trace_read(trace, events, 1, &filled));
    const int32_t rank = (int32_t)number(words[3]);
    check(muster_trace_seek(trace, number(words[1]), number(words[2]), &rank, rank < 0 ? 0 : 1));
    do {
        check(muster_trace_read(trace, events, capacity, &filled));
        for (size_t i = 0; i < filled; ++i) {
            print_event(trace, &events[i]);
        }
    } while (filled == capacity);
    check(muster_trace_close(&trace));
}

int main(int argc, char** argv) {
    (strcmp(argv[1], "array") == 0 ? read_array : read_trace)((const char* const*)argv + 2, (size_t)argc - 2);
}
