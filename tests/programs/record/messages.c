/* Rank 0 takes messages from ranks 1 and 2 in the way that the argument names. No two messages of a sender and tag have
 * the same size, so a wrong pairing shows. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { room = 1 << 17, batch = 12 };
static char outgoing[room];
static char incoming[batch][room];
static int rank;
#define WORLD MPI_COMM_WORLD

static void give(int bytes, int tag) { MPI_Send(outgoing, bytes, MPI_BYTE, 0, tag, WORLD); }
static void take(int source, int tag) {
    MPI_Recv(incoming[batch - 1], room, MPI_BYTE, source, tag, WORLD, MPI_STATUS_IGNORE);
}
static void post(int slot, int source, int tag, MPI_Request* requests) {
    MPI_Irecv(incoming[slot], room, MPI_BYTE, source, tag, WORLD, &requests[slot]);
}

static void send_every_way(void) {
    static char buffer[1000];
    MPI_Request requests[2];
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Ssend(outgoing, 1, MPI_BYTE, 0, 1, WORLD);
    MPI_Bsend(outgoing, 1, MPI_SHORT, 0, 1, WORLD);
    MPI_Issend(outgoing, 3, MPI_BYTE, 0, 1, WORLD, &requests[0]);
    MPI_Isend(outgoing, 1, MPI_INT32_T, 0, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Send_init(outgoing, 5, MPI_BYTE, 0, 2, WORLD, &requests[0]);
    for (int round = 0; round < 3; ++round) {
        MPI_Startall(1, requests);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Sendrecv(outgoing, 6, MPI_BYTE, 0, 3, incoming, room, MPI_BYTE, 0, 3, WORLD, MPI_STATUS_IGNORE);
    give(7, 4);
    give(8, 4);
    give(9, 5);
}

static void receive_every_way(void) {
    MPI_Request requests[2];
    MPI_Message messages[2];
    int flag = 0;
    post(0, 1, 1, requests);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (int poll = 0; poll < 100000; ++poll) {
        MPI_Iprobe(1, 99, WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    take(MPI_ANY_SOURCE, MPI_ANY_TAG);
    MPI_Mprobe(1, 1, WORLD, &messages[0], MPI_STATUS_IGNORE);
    for (flag = 0; !flag;) {
        MPI_Improbe(MPI_ANY_SOURCE, 1, WORLD, &flag, &messages[1], MPI_STATUS_IGNORE);
    }
    MPI_Imrecv(incoming[1], room, MPI_BYTE, &messages[1], &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    take(1, 1);
    MPI_Mrecv(incoming[0], room, MPI_BYTE, &messages[0], MPI_STATUS_IGNORE);
    MPI_Recv_init(incoming[0], room, MPI_BYTE, MPI_ANY_SOURCE, 2, WORLD, &requests[0]);
    for (int round = 0; round < 3; ++round) {
        MPI_Start(&requests[0]);
        for (flag = 0; !flag;) {
            MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
        }
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    post(0, MPI_ANY_SOURCE, 4, requests);
    MPI_Request_free(&requests[0]);
    MPI_Sendrecv_replace(incoming[1], 10, MPI_BYTE, 1, 3, 1, 3, WORLD, MPI_STATUS_IGNORE);
    take(1, 4);
    post(1, 1, 5, requests);
    MPI_Request_free(&requests[1]);
}

static void every_way(void) {
    MPI_Request requests[1];
    MPI_Send(outgoing, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    take(MPI_PROC_NULL, 0);
    post(0, MPI_PROC_NULL, 0, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    if (rank == 0) {
        receive_every_way();
        return;
    }
    MPI_Barrier(WORLD);
    if (rank == 1) {
        send_every_way();
    }
}

static unsigned pick(unsigned bound) {
    static unsigned state = 1;
    state = state * 1664525U + 1013904223U;
    return (state >> 16U) % bound;
}

/* Completes some of the requests, in one of the eight ways. */
static void complete_some(MPI_Request* requests) {
    int flag = 0;
    int indices[batch];
    const unsigned at = pick(batch);
    const int count = at + 1 < batch ? 2 : 1;
    switch (pick(8)) {
        case 0:
            MPI_Wait(&requests[at], MPI_STATUS_IGNORE);
            break;
        case 1:
            MPI_Test(&requests[at], &flag, MPI_STATUS_IGNORE);
            break;
        case 2:
            MPI_Waitany(count, &requests[at], indices, MPI_STATUS_IGNORE);
            break;
        case 3:
            MPI_Testany(count, &requests[at], indices, &flag, MPI_STATUS_IGNORE);
            break;
        case 4:
            MPI_Waitsome(count, &requests[at], &flag, indices, MPI_STATUSES_IGNORE);
            break;
        case 5:
            MPI_Testsome(count, &requests[at], &flag, indices, MPI_STATUSES_IGNORE);
            break;
        case 6:
            MPI_Waitall(count, &requests[at], MPI_STATUSES_IGNORE);
            break;
        default:
            MPI_Testall(count, &requests[at], &flag, MPI_STATUSES_IGNORE);
    }
}

/* In each round, a sender's first two messages may go to receives that name it; the rest go to wildcards. */
static void wildcards(void) {
    MPI_Request requests[batch];
    for (int round = 0; round < 100; ++round) {
        for (int at = 0; rank > 0 && at < batch / 2; ++at) {
            MPI_Isend(outgoing, round * batch + at + (at % 2 ? 0 : 100000), MPI_BYTE, 0, round % 2, WORLD,
                      &requests[at]);
        }
        if (rank > 0) {
            MPI_Waitall(batch / 2, requests, MPI_STATUSES_IGNORE);
        } else {
            for (int at = 0; at < batch; ++at) {
                post(at, at < 6 && pick(2) ? 1 + (int)pick(2) : MPI_ANY_SOURCE, pick(2) ? round % 2 : MPI_ANY_TAG,
                     requests);
            }
            for (int step = 0; step < 20; ++step) {
                complete_some(requests);
            }
            MPI_Waitall(batch, requests, MPI_STATUSES_IGNORE);
        }
        MPI_Barrier(WORLD);
    }
}

/* The wildcard's outcome comes long after the receive behind it. */
static void late(void) {
    MPI_Request requests[1];
    if (rank == 0) {
        post(0, MPI_ANY_SOURCE, MPI_ANY_TAG, requests);
        take(1, 0);
        sleep(1);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        give(1, 0);
        give(2, 0);
    }
}

static void* one_thread(void* tag) {
    char own[200] = {0};
    MPI_Request request;
    for (int bytes = 0; bytes < 200; ++bytes) {
        if (rank == 1) {
            MPI_Isend(own, bytes, MPI_BYTE, 0, *(int*)tag, WORLD, &request);
        } else {
            MPI_Irecv(own, sizeof own, MPI_BYTE, MPI_ANY_SOURCE, *(int*)tag, WORLD, &request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void) {
    pthread_t all[3];
    int tags[3] = {0, 1, 2};
    for (int at = 0; at < 3; ++at) {
        pthread_create(&all[at], NULL, one_thread, &tags[at]);
    }
    for (int at = 0; at < 3; ++at) {
        pthread_join(all[at], NULL);
    }
}

int main(int argc, char** argv) {
    const int has_threads = strcmp(argv[1], "threads") == 0;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    if (has_threads) {
        threads();
    } else if (strcmp(argv[1], "wildcards") == 0) {
        wildcards();
    } else if (strcmp(argv[1], "late") == 0) {
        late();
    } else {
        every_way();
    }
    return MPI_Finalize();
}
