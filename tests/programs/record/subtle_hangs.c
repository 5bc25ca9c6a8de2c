/* Hangs and failures of three ranks in which the first suspect is innocent. Rank 2 is always at fault. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { many = 200 };
static int data[many + 1];
static int rank;

static void hang(void) {
    for (;;) {
        pause();
    }
}

/* Rank 0 polls in turn for word from rank 1, which waits for it, and for a message that rank 2 owes it. */
static void polls(void) {
    MPI_Request request;
    int flag = 0;
    if (rank == 0) {
        MPI_Irecv(data, 1, MPI_INT, 2, 0, WORLD, &request);
        while (!flag) {
            MPI_Iprobe(1, 9, WORLD, &flag, MPI_STATUS_IGNORE);
            MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
            usleep(1000);
        }
    } else if (rank == 1) {
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    hang();
}

static void* listen_to_all(void* nothing) {
    MPI_Recv(data + 1, 1, MPI_INT, MPI_ANY_SOURCE, 9, WORLD, MPI_STATUS_IGNORE);
    return nothing;
}

static void listener(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, listen_to_all, NULL);
    usleep(300000);
    MPI_Barrier(WORLD);
    rank == 2 ? hang() : (void)MPI_Barrier(WORLD);
}

/* Rank 0 has posted a receive from rank 1, but does not wait for it. */
static void requests(void) {
    MPI_Request all[many + 1];
    if (rank == 0) {
        for (int at = 0; at <= many; ++at) {
            MPI_Irecv(data + at, 1, MPI_INT, at < many ? 2 : 1, at, WORLD, all + at);
        }
        MPI_Waitall(many, all, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    hang();
}

static void group(void) {
    MPI_Group all;
    MPI_Comm made;
    MPI_Comm_group(WORLD, &all);
    rank == 2 ? hang() : (void)MPI_Comm_create_group(WORLD, all, 0, &made);
}

static void bridge(void) {
    MPI_Comm half;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank == 2, 0, &half);
    rank == 2 ? hang() : (void)MPI_Intercomm_create(half, 0, WORLD, 2, 0, &both);
}

static void finalize(void) { MPI_Finalize(); }

static void early_exit(void) {
    if (rank == 2) {
        exit(1); /* NOLINT(concurrency-mt-unsafe): there is one thread. */
    }
    MPI_Recv(data, 1, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
}

/* After a long wait, rank 2 gets a message that its buffer cannot take. */
static void receive_into(void* buffer, int count) {
    if (rank == 0) {
        usleep(1300000);
        MPI_Send(data, 2, MPI_INT, 2, 0, WORLD);
    } else if (rank == 2) {
        MPI_Recv(buffer, count, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    hang();
}

static void bad_buffer(void) { receive_into(mmap(NULL, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 2); }
static void short_buffer(void) { receive_into(data, 1); }

static void after_poll(void) {
    int flag = 0;
    MPI_Iprobe(0, 9, WORLD, &flag, MPI_STATUS_IGNORE);
    rank == 2 ? (void)raise(SIGSEGV) : (void)MPI_Barrier(WORLD);
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*run)(void);
    } ways[] = {{"polls", polls},           {"listener", listener},
                {"requests", requests},     {"group", group},
                {"bridge", bridge},         {"early_exit", early_exit},
                {"bad_buffer", bad_buffer}, {"short_buffer", short_buffer},
                {"after_poll", after_poll}};
    int level = 0;
    (void)atexit(finalize);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t at = 0; at < sizeof ways / sizeof *ways; ++at) {
        if (strcmp(argv[1], ways[at].name) == 0) {
            ways[at].run();
        }
    }
    return 0;
}
