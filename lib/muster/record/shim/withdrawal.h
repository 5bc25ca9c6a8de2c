#pragma once

/* Makes it as if this library did not export the functions that have no target. Programs such as mpi4py refer weakly to
 * MPI's newer ones, and call them unless they are null. */
void withdraw_missing_functions(void);
