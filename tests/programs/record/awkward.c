/* Legal programs that a recorder could harm or misread. The first argument names one, and the second is its size. Rank
 * 0 sends to rank 1. No two messages of a channel have the same size, so a wrong pairing shows. */
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { room = 1 << 22, cancellable = 77 };
static char data[room];
static int rank;
static int size;

static void pass(int bytes, MPI_Comm on) {
    if (rank == 0) {
        MPI_Send(data, bytes, MPI_BYTE, 1, 0, on);
    } else if (rank == 1) {
        MPI_Recv(data, room, MPI_BYTE, 0, 0, on, MPI_STATUS_IGNORE);
    }
}

static void pass_to_self(int tag) {
    MPI_Sendrecv(data, 1, MPI_BYTE, 0, tag, data + 1, 1, MPI_BYTE, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static MPI_Datatype uncommitted(void) {
    MPI_Datatype type;
    MPI_Type_contiguous(9, MPI_BYTE, &type);
    return type;
}

static void failed_sends(void) {
    MPI_Datatype type = uncommitted();
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    pass(1, WORLD);
    if (rank == 0) {
        const int first = MPI_Send(data, 1, type, 1, 0, WORLD);
        const int second = MPI_Isend(data, 1, type, 1, 0, WORLD, &request);
        printf("%d %d\n", first != MPI_SUCCESS, second != MPI_SUCCESS);
    }
    pass(2, WORLD);
    MPI_Type_free(&type);
}

static jmp_buf landing;
static void jump(MPI_Comm* on, int* code, ...) {
    (void)on;
    (void)code;
    longjmp(landing, 1);
}

static void jumping_handler(void) {
    static MPI_Datatype type;
    MPI_Errhandler handler;
    type = uncommitted();
    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
    if (rank == 0 && setjmp(landing) == 0) {
        MPI_Send(data, 1, type, 1, 0, WORLD);
    }
    MPI_Barrier(WORLD);
    pass(1, WORLD);
    MPI_Type_free(&type);
}

/* With cancelling.c. `size` milliseconds pass before the cancellation. */
static void cancelled_send(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    int is_cancelled = 0;
    pass(1, WORLD);
    if (rank == 0) {
        MPI_Isend(data, cancellable, MPI_BYTE, 1, 0, WORLD, &request);
    }
    pass(2, WORLD);
    usleep(size * 1000);
    pass(3, WORLD);
    if (rank == 0) {
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &is_cancelled);
        printf("%d\n", is_cancelled);
    }
    pass(4, WORLD);
}

static int dismiss(MPI_Comm on, int key, void* value, void* extra) {
    (void)on, (void)key, (void)value, (void)extra;
    return MPI_Send(data, 1, MPI_BYTE, 1, 0, WORLD);
}

static int refuse(MPI_Comm on, int key, void* extra, void* from, void* to, int* flag) {
    (void)on, (void)key, (void)extra, (void)from, (void)to;
    puts("copied");
    *flag = 0;
    return MPI_ERR_OTHER;
}

/* Rank 1 gets its message only from within rank 0's MPI_Finalize. Nobody may copy the world. */
static void callbacks_at_the_end(void) {
    int key = 0;
    MPI_Comm_create_keyval(refuse, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    if (rank == 0) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, dismiss, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    } else {
        pass(1, WORLD);
    }
}

static MPI_Comm inner[2];
static int copy_inner(MPI_Comm on, int key, void* extra, void* from, void* to, int* flag) {
    (void)on, (void)key, (void)extra;
    *(MPI_Comm**)to = &inner[1];
    *flag = 1;
    return MPI_Comm_dup(*(MPI_Comm*)from, &inner[1]);
}

static int free_inner(MPI_Comm on, int key, void* own, void* extra) {
    (void)on, (void)key, (void)extra;
    return MPI_Comm_free((MPI_Comm*)own);
}

/* A library's own communicator comes and goes in callbacks, and its handle stands for other ranks each time. */
static void inner_communicators(void) {
    int key = 0;
    MPI_Comm_create_keyval(copy_inner, free_inner, &key, NULL);
    for (int round = 1; round <= 4; ++round) {
        MPI_Comm outer;
        MPI_Comm copy;
        int own = 0;
        MPI_Comm_split(WORLD, 0, round % 2 ? rank : -rank, &outer);
        MPI_Comm_dup(outer, &inner[0]);
        MPI_Comm_set_attr(outer, key, (void*)&inner[0]);
        MPI_Comm_dup(outer, &copy);
        MPI_Comm_rank(inner[1], &own);
        MPI_Sendrecv(data, round, MPI_BYTE, own ? MPI_PROC_NULL : 1, 0, data + 9, 9, MPI_BYTE, own ? 0 : MPI_PROC_NULL,
                     0, inner[1], MPI_STATUS_IGNORE);
        MPI_Comm_free(&copy);
        MPI_Comm_free(&outer);
    }
}

/* Open MPI gives a buffered send a new handle if it is started while it is still under way. */
static void changing_handle(void) {
    enum { bytes = 100000 };
    MPI_Request request;
    if (rank == 0) {
        void* buffer = data + bytes;
        int buffer_size = room - bytes;
        MPI_Buffer_attach(buffer, buffer_size);
        MPI_Bsend_init(data, bytes, MPI_BYTE, 1, 0, WORLD, &request);
        for (int round = 0; round < 5; ++round) {
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Request_free(&request);
        MPI_Buffer_detach((void*)&buffer, &buffer_size);
        return;
    }
    usleep(100000);
    for (int round = 0; round < 5; ++round) {
        pass(bytes, WORLD);
    }
}

static void restarted_receive(void) {
    MPI_Request request;
    MPI_Recv_init(data, 1, MPI_BYTE, rank == 0 ? MPI_PROC_NULL : 0, 0, WORLD, &request);
    for (int round = 0; round < 2; ++round) {
        MPI_Start(&request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    pass(1, WORLD);
}

static void freed_receive(void) {
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &copy);
    if (rank == 1) {
        MPI_Irecv(data, 1, MPI_BYTE, 0, 0, copy, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Ssend(data, 1, MPI_BYTE, 1, 0, copy);
    }
    MPI_Barrier(WORLD);
    MPI_Comm_disconnect(&copy);
}

/* The wildcard's message needs its sender, who sleeps. Behind it come a small one, and then `size` other calls. */
static void slow_wildcard(void) {
    MPI_Request request;
    MPI_Datatype scattered;
    MPI_Type_vector(room / 4, 1, 2, MPI_BYTE, &scattered);
    MPI_Type_commit(&scattered);
    if (rank == 0) {
        MPI_Isend(data, 1, scattered, 1, 0, WORLD, &request);
        MPI_Send(data, 1, MPI_BYTE, 1, 0, WORLD);
        usleep(500000);
    } else {
        MPI_Irecv(data + room / 2, room / 2, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Recv(data, 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        for (int left = size; left > 0; --left) {
            MPI_Barrier(MPI_COMM_SELF);
        }
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&scattered);
}

static void paused(void) {
    pass(1, WORLD);
    MPI_Pcontrol(rank == 0 ? 0 : 2);
    pass(2, WORLD);
    MPI_Pcontrol(1);
    pass(3, WORLD);
}

static void polls(void) {
    MPI_Request request;
    int flag = 0;
    MPI_Irecv(data, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    for (int round = 0; round < 30; ++round) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        usleep(2000);
    }
    MPI_Barrier(MPI_COMM_SELF);
    for (int round = 0; round < 3; ++round) {
        MPI_Iprobe(0, 1, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
        for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 100;) {
        }
    }
    MPI_Send(data + 1, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    while (!flag) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
}

/* `size` wildcards, completed last first. */
static void pool(void) {
    MPI_Request* const requests = (MPI_Request*)calloc(size, sizeof(MPI_Request));
    for (int at = 0; at < size; ++at) {
        MPI_Irecv(data + 8 * at, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_SELF, &requests[at]);
    }
    for (int at = 0; at < size; ++at) {
        MPI_Send(data + room - 8, at % 7, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    }
    for (int at = size; at-- > 0;) {
        MPI_Wait(&requests[at], MPI_STATUS_IGNORE);
    }
    free((void*)requests);
}

/* `size` messages with a tag each pass a wildcard that is waited for last. */
static void forgotten_wildcard(void) {
    MPI_Request request;
    MPI_Irecv(data + 2, 1, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &request);
    MPI_Send(data, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    for (int tag = 0; tag < size; ++tag) {
        pass_to_self(tag);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void many_freed(void) {
    MPI_Request request;
    for (int at = 0; at < size; ++at) {
        MPI_Irecv(data + 2 + at, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
        MPI_Request_free(&request);
    }
    for (int at = 0; at < size; ++at) {
        MPI_Send(data, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    }
}

static void childless(void) { printf("%d\n", (int)wait(NULL)); }

static char* volatile guarded;
static void unguard(int number) {
    (void)number;
    mprotect(guarded, 1, PROT_WRITE);
}

/* Its handler is there before MPI starts. */
static void own_fault(void) {
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char*)guarded = 1;
    puts("went on");
}

int main(int argc, char** argv) {
#define WAY(name) {#name, name}
    const struct {
        const char* name;
        void (*run)(void);
    } ways[] = {WAY(failed_sends),
                WAY(jumping_handler),
                WAY(cancelled_send),
                WAY(callbacks_at_the_end),
                WAY(inner_communicators),
                WAY(changing_handle),
                WAY(restarted_receive),
                WAY(freed_receive),
                WAY(slow_wildcard),
                WAY(paused),
                WAY(polls),
                WAY(pool),
                WAY(forgotten_wildcard),
                WAY(many_freed),
                WAY(childless),
                WAY(own_fault)};
    size = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (strcmp(argv[1], "own_fault") == 0) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unguard}, NULL);
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t at = 0; at < sizeof ways / sizeof *ways; ++at) {
        if (strcmp(argv[1], ways[at].name) == 0) {
            ways[at].run();
            return MPI_Finalize();
        }
    }
    return 2;
}
