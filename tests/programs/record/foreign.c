/* With IS_LIBRARY, an MPI of a family that muster does not know; without, a program on it. */
#include <stdio.h>

int MPI_Init(int* argc, char*** argv);
int MPI_Sendrecv(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l);

#ifdef IS_LIBRARY
int PMPI_Init(int* argc, char*** argv) { return *argc + (argv != NULL); }
int MPI_Init(int* argc, char*** argv) { return *argc + (argv != NULL); }
int MPI_Sendrecv(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
    return printf("%d %d %d %d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i, j, k, l);
}
#else
__attribute__((weak)) int MPI_Send_c(void);

int main(int argc, char** argv) {
    printf("%d\n", MPI_Init(&argc, &argv));
    printf("%d\n", MPI_Send_c != NULL);
    return MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
}
#endif
