/* The library that `muster trace record` preloads. It links nothing but the C library, so that the program loads the
 * very libraries that it would load without it. At the first call of MPI it finds the program's, and the recorder for
 * that. */

#include <muster/record/recorder.h>
#include <muster/record/settings.h>
#include <muster/record/shim/modules.h>
#include <muster/record/shim/stubs.h>
#include <muster/record/shim/withdrawal.h>

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(concurrency-mt-unsafe): nothing here sets a variable, and glibc keeps dlerror for each thread. */

static const struct muster_recorder* recorder;
static int has_started_mpi;
static int has_started_session;
/* The process that is to be told if nothing was recorded; not its forked children. */
static pid_t told_process;

/* Only on the first rank, as far as the launcher tells. */
static void say(const char* first, const char* second, const char* third) {
    static const char* const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (size_t at = 0; at < sizeof rank_variables / sizeof *rank_variables; ++at) {
        const char* const rank = getenv(rank_variables[at]);
        if (rank && strcmp(rank, "0") != 0) {
            return;
        }
    }
    (void)dprintf(STDERR_FILENO, "muster trace record: %s%s%s\n", first, second, third);
}

/* Handles and constants mean different things in each family. */
static const struct muster_recorder* recorder_for(void* library) {
    void* const init = dlsym(library, "PMPI_Init");
    const char* const path = path_at(init ? init : dlsym(library, "MPI_Init"));
    const char* const family = dlsym(library, "ompi_mpi_comm_world") ? "openmpi"
                               : dlsym(library, "MPIR_Dup_fn")       ? "mpich"
                                                                     : "other";
    const char* const own = path_at(functions);
    char file[PATH_MAX];
    (void)snprintf(file, sizeof file, "%.*s-%s.so", (int)(strlen(own) - strlen(".so")), own, family);
    /* The recorder links no MPI, and finds it among the global symbols. */
    if (init && access(file, F_OK) == 0 && dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL)) {
        void* const module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
        if (!module) {
            say("the program runs without being recorded: ", dlerror(), "");
            return NULL;
        }
        const struct muster_recorder* const found = dlsym(module, MUSTER_RECORDER_SYMBOL);
        if (found && found->fits(path)) {
            return found;
        }
    }
    say("the program runs without being recorded: muster was not built for its MPI library, ", path, "");
    return NULL;
}

static void* find(void* library, const char* prefix, const char* name) {
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    void* const next = dlsym(RTLD_NEXT, symbol);
    return next || !library ? next : dlsym(library, symbol);
}

static void bind_one(void* library, const struct function* function) {
    void* targets[2] = {find(library, "MPI_", function->name), find(library, "PMPI_", function->name)};
    void* const wrapper = recorder && targets[1] ? recorder->wrap(function->name, targets[1]) : NULL;
    if (wrapper) {
        /* Another tool keeps its place: it gets the call first, and we get what it passes on. */
        if (targets[0] && targets[0] != targets[1] && strcmp(path_at(targets[0]), path_at(targets[1])) != 0) {
            recorder->add_tool(targets[0]);
        } else {
            targets[0] = wrapper;
        }
        targets[1] = wrapper;
    }
    const int is_watched = strncmp(function->name, "Init", 4) == 0 || (recorder && !wrapper);
    for (int side = 0; side < 2; ++side) {
        struct target* const own = &function->targets[side];
        __atomic_store_n(is_watched ? &own->watched : &own->address, targets[side], __ATOMIC_RELEASE);
    }
}

/* All at once, since a later look-up would take the loader's lock in the middle of a call. */
static void bind_all(void) {
    const int error = errno;
    void* library = module_defining("PMPI_Init");
    library = library ? library : module_defining("MPI_Init");
    if (library && getenv(MUSTER_FOLDER_VARIABLE)) {
        recorder = recorder_for(library);
    }
    for (const struct function* function = functions; function < functions + function_count; ++function) {
        bind_one(library, function);
    }
    withdraw_missing_functions();
    (void)dlerror();
    errno = error;
}

/* For a program that asks for a session before we can withdraw that call. */
static int refuse(void) { return 1; }

void* target_of(const char* name, struct target* target) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind_all);
    void* const watched = target->watched;
    const int is_session = strcmp(name, "Session_init") == 0;
    if (watched) {
        if (strncmp(name, "Init", 4) == 0) {
            has_started_mpi = 1;
        } else if (is_session) {
            has_started_session = 1;
        } else {
            say("MPI_", name, " is not logged, so messages may be paired wrongly: build muster with an MPI 4 library");
        }
        __atomic_store_n(&target->address, watched, __ATOMIC_RELEASE);
    }
    void* const found = __atomic_load_n(&target->address, __ATOMIC_ACQUIRE);
    if (found || is_session) {
        return found ? found : __extension__(void*) refuse;
    }
    /* As the loader would have done. */
    (void)dprintf(STDERR_FILENO, "%s: undefined symbol: MPI_%s\n", program_invocation_name, name);
    _exit(127);
}

__attribute__((constructor)) static void note_process(void) {
    told_process = getenv(MUSTER_FOLDER_VARIABLE) ? getpid() : 0;
}

__attribute__((destructor)) static void tell_if_passed_by(void) {
    if (has_started_mpi || getpid() != told_process) {
        return;
    }
    if (has_started_session) {
        say("nothing was recorded: the program used sessions, and did not call MPI_Init", "", "");
        return;
    }
    void* const library = module_defining("PMPI_Initialized");
    int (*is_initialised)(int*) = NULL;
    int flag = 0;
    *(void**)&is_initialised = library ? dlsym(library, "PMPI_Initialized") : NULL;
    if (is_initialised && is_initialised(&flag) == 0 && flag) {
        say("nothing was recorded: the program did not call MPI through the dynamic linker", "", "");
    }
}
/* NOLINTEND(concurrency-mt-unsafe) */

static void enter(const char* name) {
    if (recorder) {
        recorder->annotations.enter(name);
    }
}

static void leave(void) {
    if (recorder) {
        recorder->annotations.leave();
    }
}

static void counter(const char* name, double value) {
    if (recorder) {
        recorder->annotations.counter(name, value);
    }
}

__attribute__((visibility("default"))) const struct muster_annotations muster_annotations_1 = {enter, leave, counter};
