/* Four ranks pass messages around a ring and sum up. In the third step, rank 2 goes wrong in the way that the argument
 * names. The tests find the lines by their comments. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
static char data[1 << 21];
static const char* way = "";
static int rank;

static int goes(const char* wrong) { return strcmp(way, wrong) == 0; }

static void pass_around(void) {
    MPI_Request requests[2];
    int flag = 0;
    MPI_Irecv(data + 8, 8, MPI_BYTE, (rank + 3) % 4, rank == 2 && (goes("tag") || goes("poll")) ? 6 : 5, WORLD,
              &requests[0]);
    MPI_Isend(data, 8, MPI_BYTE, (rank + 1) % 4, 5, WORLD, &requests[1]);
    while (rank == 2 && goes("poll")) {
        MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE); /* poll */
        usleep(1000);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* ring */
}

static void go_wrong(void) {
    int flag = 0;
    if ((rank == 1 || rank == 2) && goes("recv")) {
        MPI_Recv(data, 1, MPI_BYTE, 3 - rank, 9, WORLD, MPI_STATUS_IGNORE); /* recv */
    } else if ((rank == 1 || rank == 2) && goes("send")) {
        MPI_Send(data, sizeof data, MPI_BYTE, 3 - rank, 9, WORLD); /* send */
    } else if (rank == 2 && goes("segv")) {
        (void)raise(SIGSEGV);
    } else if (rank == 2 && goes("abort")) {
        MPI_Abort(WORLD, 3); /* abort */
    } else if (rank == 2 && goes("idle")) {
        MPI_Iprobe(0, 9, WORLD, &flag, MPI_STATUS_IGNORE); /* idle */
    }
    while (rank == 2 && (goes("spin") || goes("idle"))) {
        pause();
    }
}

int main(int argc, char** argv) {
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_split(WORLD, rank % 2, 0, &pair);
    MPI_Comm_set_name(pair, "pair");
    for (int step = 0; step < 4; ++step) {
        way = step == 2 ? argv[1] : "";
        pass_around();
        go_wrong();
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_BYTE, MPI_BOR, rank == 2 && goes("comm") ? pair : WORLD); /* sum */
    }
    return MPI_Finalize();
}
