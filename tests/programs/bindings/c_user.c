/* Uses the C API as two ranks would. The argument chooses the part. */

#include <muster.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: the last message is: %s\n", line, muster_message());
        exit(1);
    }
}
#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == MUSTER_OK)
#define REFUSED(call, words) EXPECT((call) == MUSTER_ERROR_USAGE && strstr(muster_message(), words) != NULL)
#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define DEFINE(...) OK(muster_define(writer, &(muster_variable){__VA_ARGS__}))

/* Each type gets the same bytes, under NumPy's name for it. */
static void put_every_type(muster_writer* writer) {
    const char* names[] = {"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", "S3"};
    const muster_type types[] = {MUSTER_INT8,    MUSTER_INT16,     MUSTER_INT32,      MUSTER_INT64,   MUSTER_UINT8,
                                 MUSTER_UINT16,  MUSTER_UINT32,    MUSTER_UINT64,     MUSTER_FLOAT16, MUSTER_FLOAT32,
                                 MUSTER_FLOAT64, MUSTER_COMPLEX64, MUSTER_COMPLEX128, MUSTER_CHARS(3)};
    for (size_t i = 0; i < sizeof types / sizeof *types; ++i) {
        DEFINE(names[i], types[i], 1, LIST(2), .constant = 1);
        OK(muster_put(writer, names[i], 1, NULL, LIST(2), NULL, types[i], "abcdefghijklmnopqrstuvwxyzABCDEF",
                      2 * MUSTER_SIZE(types[i])));
    }
    DEFINE("wide", muster_long_double(), .constant = 1);
    OK(muster_put_scalar(writer, "wide", muster_long_double(), &(long double){1.25L}));
    DEFINE("truth", MUSTER_BOOL, .constant = 1);
    OK(muster_put_scalar(writer, "truth", MUSTER_BOOL, &(_Bool){1}));
}

static void write_dump(int rank, const char* path) {
    const muster_attribute units = {"units", MUSTER_STRING, "K"};
    const muster_attribute levels = {"levels", MUSTER_INT64, LIST(3, 5), 2};
    muster_writer* writer;
    OK(muster_writer_open(&writer, path, &(muster_writer_options){rank, 2, &levels, 1}));
    DEFINE("T", MUSTER_FLOAT64, 2, LIST(4, 3), (const char*[]){"y", "x"}, &(double){-9}, &units, 1);
    DEFINE("time", MUSTER_FLOAT32);
    DEFINE("words", MUSTER_STRING, 1, LIST(4));
    DEFINE("ids", MUSTER_INT64, 1, .local = 1);
    DEFINE("grows", MUSTER_INT64, 1, LIST(1));
    DEFINE("title", MUSTER_STRING);
    if (rank == 0) {
        put_every_type(writer);
    }
    for (int step = 1; step <= 2; ++step) {
        double cells[4][7];
        for (int y = 0; y < 4; ++y) {
            for (int x = 0; x < 7; ++x) {
                cells[y][x] = 100 * step + 10 * (2 * rank + y - 1) + x - 2;
            }
        }
        const char words[2][2][6] = {{"a\0old", "bc"}, {"", "three"}};
        OK(muster_begin_step(writer, step));
        OK(muster_put(writer, "T", 2, LIST(2 * rank, 0), LIST(2, 3), LIST(1, 2), MUSTER_FLOAT64, cells, sizeof cells));
        OK(muster_put_scalar(writer, "time", MUSTER_FLOAT32, &(float){0.5F * (float)step}));
        OK(muster_put(writer, "words", 1, LIST(2 * rank), LIST(2), NULL, MUSTER_STRINGS(6), words[rank], 12));
        OK(muster_put(writer, "ids", 1, NULL, LIST(rank + 1), NULL, MUSTER_INT64, LIST(7 + rank, 9), 8 * (rank + 1)));
        OK(muster_reshape(writer, "grows", 1, LIST(step)));
        if (rank == 1) {
            OK(muster_put(writer, "grows", 1, NULL, LIST(step), NULL, MUSTER_INT64, LIST(4, 5), 8 * step));
        }
        if (step == 2) {
            OK(muster_put_scalar(writer, "title", MUSTER_STRING, "the end"));
        }
        OK(muster_end_step(writer));
    }
    OK(muster_writer_close(&writer));
}

static void write_log(int rank, const char* path) {
    muster_log* log;
    muster_thread *first, *second;
    uint32_t work, load, both;
    OK(muster_log_open(&log, path, &(muster_log_options){rank, 2}));
    OK(muster_log_name(log, "work", "red", NULL, &work));
    OK(muster_log_name(log, "load", NULL, NULL, &load));
    OK(muster_log_communicator(log, MUSTER_WORLD, (const int32_t[]){0, 1}, 2, "both", &both));
    OK(muster_log_thread(log, 0, NULL, &first));
    OK(muster_log_thread(log, 1, "second", &second));
    OK(muster_enter(first, 10, work));
    OK((rank == 0 ? muster_send : muster_recv)(first, 20 + rank, 1 - rank, 7, 64, both));
    OK(muster_collective(first, 25, 30, "MPI_Bcast", 1, 8, MUSTER_WORLD));
    OK(muster_counter_double(second, 40, load, 2.5));
    OK(muster_leave(first, 50, work));
    REFUSED(muster_enter(first, 60, 99), "name 99");
    OK(muster_log_close(&log));
}

static void read_steps(void) {
    muster_reader* reader;
    muster_answer answer;
    muster_variable variable;
    muster_block block;
    double box[2][2];
    char words[4][6], text[8];
    int64_t step, pair[2];
    size_t count;
    int has_title;
    OK(muster_reader_open(&reader, (const char*[]){"dump.0.mar", "dump.1.mar"}, 2));
    REFUSED(muster_step(reader, &step), "no step is ready");
    for (int wanted = 1; wanted <= 2; ++wanted) {
        OK(muster_wait(reader, 10, &answer));
        OK(muster_step(reader, &step));
        EXPECT(answer == MUSTER_READY && step == wanted);
        OK(muster_variable_count(reader, &count));
        EXPECT(count == 22);
        OK(muster_has_values(reader, "title", &has_title));
        EXPECT(has_title == (step == 2));
        OK(muster_inquire(reader, "T", &variable));
        EXPECT(variable.type == MUSTER_FLOAT64 && variable.axes == 2 && variable.shape[0] == 4);
        EXPECT(strcmp(variable.axis_names[1], "x") == 0 && *(const double*)variable.fill == -9);
        OK(muster_read(reader, "T", 2, LIST(1, 1), LIST(2, 2), MUSTER_FLOAT64, box, sizeof box));
        EXPECT(box[0][0] == 100 * wanted + 11 && box[1][1] == 100 * wanted + 22);
        REFUSED(muster_read(reader, "T", 0, NULL, NULL, MUSTER_FLOAT64, box, sizeof box), "needs 96 bytes");
        REFUSED(muster_read(reader, "T", 2, NULL, LIST(1, 1), MUSTER_INT64, box, sizeof box), "not int64");
        REFUSED(muster_read(reader, "T", 2, NULL, LIST(1, 1), MUSTER_FLOAT64, NULL, 8), "null");
        REFUSED(muster_read(reader, "T", 2, LIST(4, 0), LIST(1, 1), MUSTER_FLOAT64, box, 8), "does not lie");
        OK(muster_string_width(reader, "words", &count));
        OK(muster_read(reader, "words", 0, NULL, NULL, MUSTER_STRINGS(6), words, sizeof words));
        EXPECT(count == 6 && strcmp(words[0], "a") == 0 && strcmp(words[3], "three") == 0);
        REFUSED(muster_read(reader, "words", 0, NULL, NULL, MUSTER_STRINGS(5), words, sizeof words), "room for 4");
        OK(muster_read_attribute(reader, "T", "units", MUSTER_STRING, text, sizeof text, NULL));
        OK(muster_read_attribute(reader, NULL, "levels", MUSTER_INT64, pair, sizeof pair, &count));
        EXPECT(strcmp(text, "K") == 0 && count == 2 && pair[1] == 5);
        OK(muster_block_count(reader, "ids", &count));
        OK(muster_inquire_block(reader, "ids", 1, &block));
        OK(muster_read_block(reader, "ids", 1, MUSTER_INT64, pair, sizeof pair));
        EXPECT(count == 2 && block.rank == 1 && block.shape[0] == 2 && pair[0] == 8 && pair[1] == 9);
        REFUSED(muster_inquire_block(reader, "ids", 2, &block), "there are 2");
        OK(muster_release(reader));
    }
    OK(muster_wait(reader, 10, &answer));
    EXPECT(answer == MUSTER_ENDED);
    OK(muster_reader_close(&reader));
}

static void meet_errors(void) {
    muster_writer *writer, *other;
    muster_reader* reader;
    muster_answer answer;
    const char* holdup;
    EXPECT(muster_writer_open(&writer, "nowhere/a.mar", NULL) == MUSTER_ERROR_IO && writer == NULL);
    REFUSED(muster_begin_step(NULL, 1), "null");
    REFUSED(muster_writer_close(&writer), "null");
    REFUSED(muster_wait(NULL, 0, &answer), "null");
    REFUSED(muster_enter(NULL, 0, 0), "null");
    REFUSED(muster_log_close(NULL), "null");
    OK(muster_writer_open(&writer, "a.mar", &(muster_writer_options){.writers = 1}));
    EXPECT(muster_writer_open(&other, "a.mar", NULL) != MUSTER_OK);
    REFUSED(muster_define(writer, &(muster_variable){"x", -5}), "no element type");
    REFUSED(muster_define(writer, &(muster_variable){"x", MUSTER_INT8, 17, LIST(1)}), "not 17");
    DEFINE("x", MUSTER_INT8, 1, LIST(3));
    OK(muster_begin_step(writer, 1));
    REFUSED(muster_put(writer, "y", 1, NULL, LIST(3), NULL, MUSTER_INT8, "abc", 3), "not been defined");
    REFUSED(muster_put(writer, "x", 1, NULL, LIST(3), NULL, MUSTER_INT8, "ab", 2), "given 2 values");
    OK(muster_put(writer, "x", 1, NULL, LIST(3), NULL, MUSTER_INT8, "abc", 3));

    OK(muster_reader_open(&reader, (const char*[]){"a.mar"}, 1));
    OK(muster_wait(reader, 0, &answer));
    EXPECT(answer == MUSTER_NOT_YET);
    OK(muster_end_step(writer));
    OK(muster_wait(reader, 10, &answer));
    EXPECT(answer == MUSTER_READY);
    OK(muster_writer_abandon(&writer));
    OK(muster_wait(reader, 10, &answer));
    OK(muster_holdup(reader, &holdup));
    EXPECT(answer == MUSTER_WRITER_LOST && strstr(holdup, "a.mar") != NULL);
    OK(muster_reader_close(&reader));
}

static void write_rounded(void) {
    const double values[] = {0.3, 1.2, -7.9};
    muster_writer* writer;
    OK(muster_writer_open(&writer, "rounded.mar", NULL));
    DEFINE("near", MUSTER_FLOAT64, 1, LIST(3), .constant = 1);
    OK(muster_set_tolerance(writer, "near", 0.25));
    DEFINE("short", MUSTER_FLOAT64, 1, LIST(3), .constant = 1);
    REFUSED(muster_set_keepbits(writer, "short", 0), "1 to 52");
    OK(muster_set_keepbits(writer, "short", 2));
    OK(muster_put(writer, "near", 1, NULL, LIST(3), NULL, MUSTER_FLOAT64, values, sizeof values));
    OK(muster_put(writer, "short", 1, NULL, LIST(3), NULL, MUSTER_FLOAT64, values, sizeof values));
    OK(muster_writer_close(&writer));
}

int main(int argc, char** argv) {
    EXPECT(argc == 2);
    if (strcmp(argv[1], "write") == 0) {
        write_dump(0, "dump.0.mar");
        write_dump(1, "dump.1.mar");
        write_log(0, "log.0.mtr");
        write_log(1, "log.1.mtr");
    } else if (strcmp(argv[1], "read") == 0) {
        read_steps();
    } else if (strcmp(argv[1], "rounded") == 0) {
        write_rounded();
    } else {
        meet_errors();
    }
    puts("done");
}
