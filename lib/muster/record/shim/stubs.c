/* A stub for each recorded call, which jumps to wherever that call is to go. It knows no MPI's types: every argument is
 * an integer or a pointer, and so passes as a word. Fortran's bindings call MPI_X or PMPI_X, and need no stubs. */

#include <muster/record/shim/stubs.h>

#include <stdint.h>

#define PARAMETERS_0 void
#define PARAMETERS_1 intptr_t a1
#define PARAMETERS_2 PARAMETERS_1, intptr_t a2
#define PARAMETERS_3 PARAMETERS_2, intptr_t a3
#define PARAMETERS_4 PARAMETERS_3, intptr_t a4
#define PARAMETERS_5 PARAMETERS_4, intptr_t a5
#define PARAMETERS_6 PARAMETERS_5, intptr_t a6
#define PARAMETERS_7 PARAMETERS_6, intptr_t a7
#define PARAMETERS_8 PARAMETERS_7, intptr_t a8
#define PARAMETERS_9 PARAMETERS_8, intptr_t a9
#define PARAMETERS_10 PARAMETERS_9, intptr_t a10
#define PARAMETERS_11 PARAMETERS_10, intptr_t a11
#define PARAMETERS_12 PARAMETERS_11, intptr_t a12
#define PARAMETERS_13 PARAMETERS_12, intptr_t a13
#define ARGUMENTS_0
#define ARGUMENTS_1 a1
#define ARGUMENTS_2 ARGUMENTS_1, a2
#define ARGUMENTS_3 ARGUMENTS_2, a3
#define ARGUMENTS_4 ARGUMENTS_3, a4
#define ARGUMENTS_5 ARGUMENTS_4, a5
#define ARGUMENTS_6 ARGUMENTS_5, a6
#define ARGUMENTS_7 ARGUMENTS_6, a7
#define ARGUMENTS_8 ARGUMENTS_7, a8
#define ARGUMENTS_9 ARGUMENTS_8, a9
#define ARGUMENTS_10 ARGUMENTS_9, a10
#define ARGUMENTS_11 ARGUMENTS_10, a11
#define ARGUMENTS_12 ARGUMENTS_11, a12
#define ARGUMENTS_13 ARGUMENTS_12, a13

/* The tools that MPI_Pcontrol is for may take more than its level. */
#define OTHER_CALLS STUBS(Init, 2) STUBS(Init_thread, 4) STUBS(Session_init, 3) STUBS(Pcontrol, 6)

/* The second name is for our own use, where the first could be that of a tool in the program. */
#define STUB(symbol, name, count, slot)                                  \
    static int own_##symbol(PARAMETERS_##count) {                        \
        union {                                                          \
            void* address;                                               \
            int (*call)(PARAMETERS_##count);                             \
        } target = {__atomic_load_n(&(slot).address, __ATOMIC_ACQUIRE)}; \
        if (__builtin_expect(!target.address, 0)) {                      \
            target.address = target_of(name, &(slot));                   \
        }                                                                \
        return target.call(ARGUMENTS_##count);                           \
    }                                                                    \
    __attribute__((visibility("default"), alias("own_" #symbol))) int symbol(PARAMETERS_##count);

#define STUBS(Name, count)                               \
    static struct target targets_of_##Name[2];           \
    STUB(MPI_##Name, #Name, count, targets_of_##Name[0]) \
    STUB(PMPI_##Name, #Name, count, targets_of_##Name[1])
#define CALL(Name, count, handler, role) STUBS(Name, count)
#define NEW(Name, count, handler, role, Type) STUBS(Name, count)
#define LARGE(Name, count, handler, role) STUBS(Name##_c, count)
OTHER_CALLS
#include <muster/record/calls.inc>
#undef STUBS

#define STUBS(Name, count) \
    {#Name, {(void (*)(void))own_MPI_##Name, (void (*)(void))own_PMPI_##Name}, targets_of_##Name},
#define CALL(Name, count, handler, role) STUBS(Name, count)
#define NEW(Name, count, handler, role, Type) STUBS(Name, count)
#define LARGE(Name, count, handler, role) STUBS(Name##_c, count)
const struct function functions[] = {OTHER_CALLS
#include <muster/record/calls.inc>
};
const size_t function_count = sizeof functions / sizeof *functions;
