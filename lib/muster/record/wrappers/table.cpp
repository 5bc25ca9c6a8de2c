// Makes a wrapper of each row of calls.inc, and offers them to the preloaded library.

#include <muster/record/recorder.h>
#include <muster/record/job/family.hpp>
#include <muster/record/job/job.hpp>
#include <muster/record/rank/annotations.hpp>
#include <muster/record/wrappers/collectives.hpp>
#include <muster/record/wrappers/communicators.hpp>
#include <muster/record/wrappers/files_and_windows.hpp>
#include <muster/record/wrappers/messages.hpp>
#include <muster/record/wrappers/requests.hpp>
#include <muster/record/wrappers/signatures.hpp>

// The stubs jump here, so this is the program's own call.
#define MUSTER_CALLER {__builtin_return_address(0), static_cast<const char*>(__builtin_dwarf_cfa())}

namespace muster::record::handlers {
namespace {

template <class Row, class Pointer>
struct Wrapper;

template <class Row, class... Parameters>
struct Wrapper<Row, int (*)(Parameters...)> {
    static_assert(sizeof...(Parameters) == Row::count, "its stub passes on another number of arguments");

    static int call(Parameters... arguments) {
        const auto real = [&] { return reinterpret_cast<int (*)(Parameters...)>(Row::function.real)(arguments...); };
        if (Session* const session = Turn::possible()) {
            if (Call own(*session, Row::function, MUSTER_CALLER); own.is_followed()) {
                return Row::handle(own, Run(own, real), arguments...);
            }
        }
        return real();
    }
};

#define ROW(Symbol, Name, parameters, handler, role, Pointer)                                         \
    struct Symbol##Row {                                                                              \
        static constexpr std::size_t count = parameters;                                              \
        static inline Function function{"MPI_" #Name, Role::role};                                    \
        static int handle(Call& call, Run run, auto&... all) { return (handler)(call, run, all...); } \
    };
#define CALL(Name, count, handler, role) ROW(Name, Name, count, handler, role, decltype(&MPI_##Name))
#define NEW(Name, count, handler, role, Pointer) ROW(Name, Name, count, handler, role, Pointer)
#define LARGE(Name, count, handler, role) LARGE_ROW(Name##_c, Name, count, handler, role, decltype(&MPI_##Name##_c))
#if MPI_VERSION >= 4
#define LARGE_ROW ROW
#else
#define LARGE_ROW(...)
#endif
#include <muster/record/calls.inc>
#undef ROW

Function init_function{"MPI_Init"};
Function init_thread_function{"MPI_Init_thread"};
Function control_function{"MPI_Pcontrol"};

int init(int* argc, char*** argv) {
    return initialise(init_function.name, MUSTER_CALLER,
                      [&] { return reinterpret_cast<decltype(&MPI_Init)>(init_function.real)(argc, argv); });
}

int init_thread(int* argc, char*** argv, int required, int* provided) {
    return initialise(init_thread_function.name, MUSTER_CALLER, [&] {
        return reinterpret_cast<decltype(&MPI_Init_thread)>(init_thread_function.real)(argc, argv, required, provided);
    });
}

int control(int level) {
    set_level(level);
    return reinterpret_cast<decltype(&MPI_Pcontrol)>(control_function.real)(level);
}

void* wrap(const char* name, void* real) {
    struct Entry {
        std::string_view symbol;
        Function* function;
        void* wrapper;
    };
#define ROW(Symbol, Name, parameters, handler, role, Pointer) \
    {#Symbol, &Symbol##Row::function, reinterpret_cast<void*>(&Wrapper<Symbol##Row, Pointer>::call)},
#define CALL(Name, count, handler, role) ROW(Name, Name, count, handler, role, decltype(&MPI_##Name))
#define NEW(Name, count, handler, role, Pointer) ROW(Name, Name, count, handler, role, Pointer)
#define LARGE(Name, count, handler, role) LARGE_ROW(Name##_c, Name, count, handler, role, decltype(&MPI_##Name##_c))
    static const Entry table[] = {
        {"Init", &init_function, reinterpret_cast<void*>(&init)},
        {"Init_thread", &init_thread_function, reinterpret_cast<void*>(&init_thread)},
        {"Pcontrol", &control_function, reinterpret_cast<void*>(&control)},
#include <muster/record/calls.inc>
    };
    const Entry* const entry = std::ranges::find(table, name, &Entry::symbol);
    if (entry == std::end(table)) {
        return nullptr;
    }
    entry->function->real = real;
    return entry->wrapper;
}

}  // namespace
}  // namespace muster::record::handlers

extern "C" [[gnu::visibility("default")]] const muster_recorder muster_recorder_1{
    .fits = muster::record::fits,
    .wrap = muster::record::handlers::wrap,
    .add_tool = muster::record::Sites::add_tool,
    .annotations = {muster::record::enter_own_state, muster::record::leave_own_state, muster::record::log_counter}};
