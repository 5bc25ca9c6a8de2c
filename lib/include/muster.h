/* Writing and reading arrays and traces from C99 or C++. See muster(3). */
#ifndef MUSTER_H
#define MUSTER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    MUSTER_OK,
    MUSTER_ERROR_USAGE,
    MUSTER_ERROR_IO,
    MUSTER_ERROR_CLOSED_PIPE,
    MUSTER_ERROR_WRONG_FORMAT,
    MUSTER_ERROR_TOO_NEW,
    MUSTER_ERROR_TRUNCATED,
    MUSTER_ERROR_DAMAGED,
    MUSTER_ERROR_CONFLICT,
    MUSTER_ERROR_LIMIT,
    MUSTER_ERROR_MEMORY,
    MUSTER_ERROR_OTHER
} muster_status;

/* Of this thread's latest failure, and valid until its next. */
const char* muster_message(void);

/* A kind, as numbered in muster-array(5), and a size in bytes. */
typedef int32_t muster_type;
#define MUSTER_TYPE(kind, size) ((muster_type)((kind) << 25 | (size)))
#define MUSTER_KIND(type) ((type) >> 25)
#define MUSTER_SIZE(type) ((size_t)((type) & 0x1ffffff))

#define MUSTER_BOOL MUSTER_TYPE(0, 1)
#define MUSTER_INT8 MUSTER_TYPE(1, 1)
#define MUSTER_INT16 MUSTER_TYPE(1, 2)
#define MUSTER_INT32 MUSTER_TYPE(1, 4)
#define MUSTER_INT64 MUSTER_TYPE(1, 8)
#define MUSTER_UINT8 MUSTER_TYPE(2, 1)
#define MUSTER_UINT16 MUSTER_TYPE(2, 2)
#define MUSTER_UINT32 MUSTER_TYPE(2, 4)
#define MUSTER_UINT64 MUSTER_TYPE(2, 8)
#define MUSTER_FLOAT16 MUSTER_TYPE(3, 2)
#define MUSTER_FLOAT32 MUSTER_TYPE(3, 4)
#define MUSTER_FLOAT64 MUSTER_TYPE(3, 8)
#define MUSTER_COMPLEX64 MUSTER_TYPE(4, 8)
#define MUSTER_COMPLEX128 MUSTER_TYPE(4, 16)
#define MUSTER_X87_EXTENDED MUSTER_TYPE(5, 16)
#define MUSTER_BINARY128 MUSTER_TYPE(6, 16)
#define MUSTER_DOUBLE_DOUBLE MUSTER_TYPE(7, 16)
/* Exactly so many bytes. */
#define MUSTER_CHARS(width) MUSTER_TYPE(8, width)
/* Text of any length, held in memory as char[width]. Each element ends at its first NUL, if it has one. */
#define MUSTER_STRINGS(width) MUSTER_TYPE(9, width)
/* As a variable's type: text of any length. As that of values: one C string. */
#define MUSTER_STRING MUSTER_STRINGS(0)
/* Whichever of the above this machine's long double is. */
muster_type muster_long_double(void);

#define MUSTER_MAX_AXES 16

typedef struct {
    const char* name;
    muster_type type;
    const void* values;
    /* Unless it is a list, 0 stands for 1. */
    size_t count;
    /* Implied by a count above 1. */
    int is_list;
} muster_attribute;

/* Writing dumps. Lists have the slowest axis first. Use a writer from one thread at a time. */

typedef struct muster_writer muster_writer;

/* As a level: no compression. */
#define MUSTER_RAW (-1)

/* Zeros are the defaults, here and in all options. */
typedef struct {
    /* This process, and how many write. With both, a reader notices a lost file. */
    int64_t rank;
    int64_t writers;
    const muster_attribute* attributes;
    size_t attribute_count;
    /* zstd's, up to 19, or MUSTER_RAW. Default: 1. */
    int level;
    /* For compressing. Default: 1, which starts none. */
    int threads;
    int overwrite;
} muster_writer_options;

typedef struct {
    const char* name;
    muster_type type;
    /* 0 for a scalar. */
    int axes;
    /* Of the whole array. A local variable needs none. */
    const int64_t* shape;
    /* NULL, or one for each axis. */
    const char* const* axis_names;
    /* NULL, or the element that stands for "no value". */
    const void* fill;
    const muster_attribute* attributes;
    size_t attribute_count;
    /* Written once, for all steps. */
    int constant;
    /* A block for each rank, with no global shape. */
    int local;
} muster_variable;

/* `options` may be NULL. */
muster_status muster_writer_open(muster_writer** writer, const char* path, const muster_writer_options* options);
muster_status muster_define(muster_writer* writer, const muster_variable* variable);
/* Right after muster_define, one of these lets a float's values be rounded, so that they compress further: they may be
 * off by at most `tolerance`, or keep `bits` of their mantissa. */
muster_status muster_set_tolerance(muster_writer* writer, const char* name, double tolerance);
muster_status muster_set_keepbits(muster_writer* writer, const char* name, int bits);
muster_status muster_reshape(muster_writer* writer, const char* name, int axes, const int64_t* shape);
muster_status muster_begin_step(muster_writer* writer, int64_t step);
/* Writes the box of `shape` at `origin` (NULL: zeros). `values` have `size` bytes, and `ghost[axis]` further cells on
 * both sides of each axis (NULL: none), which are not written. */
muster_status muster_put(muster_writer* writer, const char* name, int axes, const int64_t* origin, const int64_t* shape,
                         const int64_t* ghost, muster_type type, const void* values, size_t size);
muster_status muster_put_scalar(muster_writer* writer, const char* name, muster_type type, const void* value);
muster_status muster_end_step(muster_writer* writer);
/* Frees the writer and sets it to NULL, even if it fails. So does every other close. */
muster_status muster_writer_close(muster_writer** writer);
/* The same, but leaves the file unfinished, as a crash would. */
muster_status muster_writer_abandon(muster_writer** writer);

/* Reading arrays: a running job's step by step, or finished files in any order. Use a reader from one thread at a
 * time. */

typedef struct muster_reader muster_reader;

/* None is 0, which `muster_wait` leaves when it fails. */
typedef enum { MUSTER_READY = 1, MUSTER_NOT_YET, MUSTER_ENDED, MUSTER_WRITER_LOST } muster_answer;

typedef struct {
    int64_t rank;
    muster_type type;
    int axes;
    int64_t shape[MUSTER_MAX_AXES];
} muster_block;

/* Each is the option of the commands that has its name; see muster-arrays(7). Lists are text, such as "4,4". */
typedef struct {
    const char* from;
    const char* name;
    const char* dtype;
    const char* shape;
    const char* order;
    const char* ghost;
    const char* grid;
    const char* grid_order;
    const char* manifest;
    const char* records;
    const char* offset_attr;
    const char* shape_attr;
    const char* step_from;
    const char* fill;
    uint64_t skip;
    uint64_t skip_records;
    uint64_t expect;
    int concat;
    int partial;
    /* Default: 1, which starts none. */
    int threads;
    /* In bytes. Default: 1 GiB. */
    uint64_t memory;
} muster_array_options;

/* Finished files of any array format, as if they were merged. Their first step is ready, or if they have none, their
 * constants are. `options` may be NULL. */
muster_status muster_arrays_open(muster_reader** reader, const char* const* paths, size_t count,
                                 const muster_array_options* options);
/* The steps of such a reader, ascending. The list lasts until it is closed. */
muster_status muster_steps(muster_reader* reader, const int64_t** steps, size_t* count);
/* Releases the present step of such a reader, and makes any of its steps ready. */
muster_status muster_seek_step(muster_reader* reader, int64_t step);

/* A running job: growing .mar files, folders of them, or FIFOs. The next three calls are for this reader alone. */
muster_status muster_reader_open(muster_reader** reader, const char* const* paths, size_t count);
/* For `seconds`: as long as a writer is known to live, and 10 minutes while none is. */
#define MUSTER_WHILE_ALIVE (-1.0)
/* Releases the present step, and waits so long for the next. */
muster_status muster_wait(muster_reader* reader, double seconds, muster_answer* answer);
/* After MUSTER_NOT_YET or MUSTER_WRITER_LOST: what is known of the writer. Valid until the next such call. */
muster_status muster_holdup(muster_reader* reader, const char** text);
muster_status muster_release(muster_reader* reader);
muster_status muster_reader_close(muster_reader** reader);

/* The rest need a ready step, and the pointers that they give last until it is released. */

muster_status muster_step(muster_reader* reader, int64_t* step);
muster_status muster_variable_count(muster_reader* reader, size_t* count);
muster_status muster_variable_name(muster_reader* reader, size_t index, const char** name);
/* The shape is NULL if the variable is local, or has no values in this step. */
muster_status muster_inquire(muster_reader* reader, const char* name, muster_variable* variable);
/* Whether a variable of this name has values in this step. */
muster_status muster_has_values(muster_reader* reader, const char* name, int* has_values);
/* The attributes of the whole job. */
muster_status muster_attributes(muster_reader* reader, const muster_attribute** attributes, size_t* count);
/* The width for MUSTER_STRINGS that holds every element of a global text variable, and a NUL. */
muster_status muster_string_width(muster_reader* reader, const char* name, size_t* width);

/* These fill `buffer`, which has `size` bytes. `type` is that of the variable; any text may be read as
 * MUSTER_STRINGS, if every element and a NUL fit the width. */

/* With no `origin` and no `shape`, the whole variable. */
muster_status muster_read(muster_reader* reader, const char* name, int axes, const int64_t* origin,
                          const int64_t* shape, muster_type type, void* buffer, size_t size);
/* `shape` cells from `origin` on, which lie `strides` apart (NULL: 1; negative: backwards). It reads straight into the
 * buffer, so it needs no second copy of the numbers, and a failure may leave them in part. */
muster_status muster_read_strided(muster_reader* reader, const char* name, int axes, const int64_t* origin,
                                  const int64_t* shape, const int64_t* strides, muster_type type, void* buffer,
                                  size_t size);
/* `variable` is NULL for an attribute of the job. `count`, unless NULL, gets the number of elements. */
muster_status muster_read_attribute(muster_reader* reader, const char* variable, const char* name, muster_type type,
                                    void* buffer, size_t size, size_t* count);
/* The blocks of a local variable, or each rank's value of a scalar, in the order of ranks. */
muster_status muster_block_count(muster_reader* reader, const char* name, size_t* count);
muster_status muster_inquire_block(muster_reader* reader, const char* name, size_t index, muster_block* block);
muster_status muster_read_block(muster_reader* reader, const char* name, size_t index, muster_type type, void* buffer,
                                size_t size);

/* Writing logs. A log is safe on several threads at once, and each of its muster_threads on one at a time. */

typedef struct muster_log muster_log;
typedef struct muster_thread muster_thread;

/* For a peer, root, tag or size. */
#define MUSTER_UNKNOWN (-1)
/* The communicator of all ranks. */
#define MUSTER_WORLD 1

typedef struct {
    int32_t rank;
    /* The number of ranks, by which a lost file is noticed. */
    int32_t job_size;
    /* Default: this machine's name. */
    const char* host;
    int level;
    int overwrite;
} muster_log_options;

/* Nanoseconds on this machine's clock. */
int64_t muster_now(void);

/* Without a path, the log lasts only for muster_merge_logs. `options` may be NULL. */
muster_status muster_log_open(muster_log** log, const char* path, const muster_log_options* options);
/* `colour` and `category` may be NULL. */
muster_status muster_log_name(muster_log* log, const char* text, const char* colour, const char* category,
                              uint32_t* name);
/* Every member of `parent` calls this for each split of it, with the world ranks of its own new communicator. */
muster_status muster_log_communicator(muster_log* log, uint32_t parent, const int32_t* members, size_t count,
                                      const char* name, uint32_t* communicator);
/* Made on first use, and valid until the log is closed. `name` may be NULL. */
muster_status muster_log_thread(muster_log* log, uint32_t number, const char* name, muster_thread** thread);
/* When this rank's clock read `time`, `offset` had to be added to get the job's. */
muster_status muster_log_clock(muster_log* log, int64_t time, int64_t offset);
muster_status muster_log_close(muster_log** log);

muster_status muster_enter(muster_thread* thread, int64_t time, uint32_t name);
muster_status muster_leave(muster_thread* thread, int64_t time, uint32_t name);
muster_status muster_instant(muster_thread* thread, int64_t time, uint32_t name);
/* Peers and roots are world ranks. */
muster_status muster_send(muster_thread* thread, int64_t time, int32_t peer, int32_t tag, int64_t bytes,
                          uint32_t communicator);
muster_status muster_recv(muster_thread* thread, int64_t time, int32_t peer, int32_t tag, int64_t bytes,
                          uint32_t communicator);
/* The name tells the operation, as do "MPI_Allreduce" and "allreduce". */
muster_status muster_collective(muster_thread* thread, int64_t begin, int64_t end, const char* name, int32_t root,
                                int64_t bytes, uint32_t communicator);
muster_status muster_counter_int64(muster_thread* thread, int64_t time, uint32_t name, int64_t value);
muster_status muster_counter_uint64(muster_thread* thread, int64_t time, uint32_t name, uint64_t value);
muster_status muster_counter_double(muster_thread* thread, int64_t time, uint32_t name, double value);
/* Puts the thread's events so far in the file. */
muster_status muster_flush(muster_thread* thread);

/* Reading traces. Use a trace from one thread at a time. */

typedef struct muster_trace muster_trace;

typedef enum {
    MUSTER_EVENT_ENTER,
    MUSTER_EVENT_LEAVE,
    MUSTER_EVENT_INSTANT,
    MUSTER_EVENT_SEND,
    MUSTER_EVENT_RECV,
    MUSTER_EVENT_COLLECTIVE,
    MUSTER_EVENT_COUNTER,
    MUSTER_EVENT_FLOW
} muster_event_kind;

/* What does not apply to an event's kind is 0, or for a peer, tag or size MUSTER_UNKNOWN. */
typedef struct {
    /* Nanoseconds. */
    int64_t time;
    /* When a collective began. Otherwise the same as `time`. */
    int64_t begin;
    int32_t rank;
    uint32_t thread;
    muster_event_kind kind;
    /* For muster_trace_name. */
    uint32_t name;
    /* A message's other end, or a collective's root. */
    int32_t peer;
    int32_t tag;
    int64_t bytes;
    /* For muster_trace_communicator. */
    uint32_t communicator;
    /* A counter's: MUSTER_INT64, MUSTER_UINT64 or MUSTER_FLOAT64. */
    muster_type value_type;
    union {
        int64_t int64;
        uint64_t uint64;
        double float64;
    } value;
    /* A message's number among those with its sender, receiver, tag and communicator, which both ends share; a
     * collective's on its communicator; or a flow's id. */
    uint64_t number;
    /* A collective's operation, such as "allreduce", or a flow's phase: "start", "step" or "end". Otherwise NULL. */
    const char* operation;
    /* A JSON object, or NULL. Valid until the trace's next read or seek. */
    const char* attributes;
} muster_event;

typedef struct {
    /* The format of all the files. Default: each is recognised by its content. */
    const char* from;
    /* How many ranks there must be. */
    uint64_t expect;
    /* Default: 1, which starts none. */
    int threads;
    /* In bytes. Default: 1 GiB. */
    uint64_t memory;
} muster_trace_options;

typedef struct {
    uint64_t events;
    /* Of the first event and the last; both 0 if there is none. */
    int64_t first_time;
    int64_t last_time;
    /* Those that the files hold, ascending. The list lasts until the trace is closed. */
    const int32_t* ranks;
    size_t rank_count;
    /* How many the job had; 0 if unknown. */
    int32_t job_size;
    /* Ids lie below these. 0 is the empty name, and no communicator. */
    uint32_t name_count;
    uint32_t communicator_count;
} muster_trace_summary;

/* Files of any trace formats, as if they were merged. `options` may be NULL. */
muster_status muster_trace_open(muster_trace** trace, const char* const* paths, size_t count,
                                const muster_trace_options* options);
muster_status muster_trace_inquire(muster_trace* trace, muster_trace_summary* summary);
/* The texts last until the trace is closed. `category` may be NULL. */
muster_status muster_trace_name(muster_trace* trace, uint32_t name, const char** text, const char** category);
/* Its key, such as "world". */
muster_status muster_trace_communicator(muster_trace* trace, uint32_t communicator, const char** key);
/* Reading then starts anew, and gives the events from `first` to `last`, both included, of `count` ranks (0: all). */
muster_status muster_trace_seek(muster_trace* trace, int64_t first, int64_t last, const int32_t* ranks, size_t count);
/* The next events, by time, then rank, then thread. `count` is below `capacity` only at the end. After a failure,
 * every read fails until the next seek. */
muster_status muster_trace_read(muster_trace* trace, muster_event* events, size_t capacity, size_t* count);
muster_status muster_trace_close(muster_trace** trace);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
