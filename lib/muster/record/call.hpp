#pragma once

// How a call of the program reaches its handler. Each wrapper is exported as both MPI_X and PMPI_X, and finds the real
// PMPI_X behind it. Fortran bindings call one or the other with C handles, so they need no wrappers of their own.

#include <muster/record/session.hpp>

#include <tuple>
#include <utility>

namespace muster::record {

/// While one lives, this thread's calls are MPI's own or the recorder's, and pass unlogged.
class Inside {
public:
    Inside() : was_inside_(std::exchange(is_inside, true)) {}
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { is_inside = was_inside_; }

    static inline thread_local bool is_inside = false;

private:
    bool was_inside_;
};

/// One call's state in the log. It ends with this object, if it was entered.
class Call {
public:
    Call(Session& own_session, NameId own_name)
        : session(own_session), lane(own_session.journal.lane()), name(own_name), begin(lane.ticks()) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        if (bytes >= 0) {
            lane.add({.ticks = end(), .name = name, .type = Entry::Type::leave_with_bytes, .bytes = bytes});
        } else if (request != 0) {
            lane.add({.ticks = end(), .name = name, .type = Entry::Type::leave_with_request, .request = request});
        } else if (is_entered_) {
            lane.add(Entry::Type::leave, end(), name);
        }
    }

    void enter() {
        is_entered_ = true;
        lane.add(Entry::Type::enter, begin, name);
    }
    /// Enters after the event, unless the poll found nothing and another such was logged a moment ago.
    void enter_poll(bool has_found);
    /// Read once, when it is first asked for.
    [[nodiscard]] Ticks end() { return end_ != 0 ? end_ : end_ = lane.ticks(); }
    /// For what has happened since.
    void read_end_again() { end_ = 0; }

    Session& session;
    Lane& lane;
    const NameId name;
    const Ticks begin;
    /// What a call of MPI-IO has moved.
    std::int64_t bytes = trace::unknown;
    /// The non-blocking collective that it has started.
    std::uint64_t request = 0;

private:
    Inside inside_;
    Ticks end_ = 0;
    bool is_entered_ = false;
};

[[nodiscard]] void* real_function(const char* name);

/// Unknown for arguments that MPI will refuse.
inline std::int64_t size_of(std::int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count < 0 || (count > 0 && (type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &size) != MPI_SUCCESS))) {
        return trace::unknown;
    }
    return count * size;
}
[[nodiscard]] std::int64_t size_of(const MPI_Status& status);

/// Stands in for a status that the program ignores.
class OwnStatus {
public:
    explicit OwnStatus(MPI_Status*& status) { status = status == MPI_STATUS_IGNORE ? &own_ : status; }

private:
    MPI_Status own_{};
};

/// The handler of a call that is only a state.
int plain(Call& call, const auto& run, const auto&...) {
    call.enter();
    return run();
}

template <std::size_t Back = 0>
auto& from_end(auto&... arguments) {
    return std::get<sizeof...(arguments) - 1 - Back>(std::tie(arguments...));
}

template <std::size_t Index, class... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(int (*)(Parameters...));

}  // namespace muster::record

#define MUSTER_EACH_1(F, f) F(f, 0)
#define MUSTER_EACH_2(F, f) MUSTER_EACH_1(F, f), F(f, 1)
#define MUSTER_EACH_3(F, f) MUSTER_EACH_2(F, f), F(f, 2)
#define MUSTER_EACH_4(F, f) MUSTER_EACH_3(F, f), F(f, 3)
#define MUSTER_EACH_5(F, f) MUSTER_EACH_4(F, f), F(f, 4)
#define MUSTER_EACH_6(F, f) MUSTER_EACH_5(F, f), F(f, 5)
#define MUSTER_EACH_7(F, f) MUSTER_EACH_6(F, f), F(f, 6)
#define MUSTER_EACH_8(F, f) MUSTER_EACH_7(F, f), F(f, 7)
#define MUSTER_EACH_9(F, f) MUSTER_EACH_8(F, f), F(f, 8)
#define MUSTER_EACH_10(F, f) MUSTER_EACH_9(F, f), F(f, 9)
#define MUSTER_EACH_11(F, f) MUSTER_EACH_10(F, f), F(f, 10)
#define MUSTER_EACH_12(F, f) MUSTER_EACH_11(F, f), F(f, 11)
#define MUSTER_EACH_13(F, f) MUSTER_EACH_12(F, f), F(f, 12)
#define MUSTER_PARAMETER(f, index) decltype(muster::record::parameter_of<index>(f)) a##index
#define MUSTER_ARGUMENT(f, index) a##index

/// Defines MPI_`Name`, whose types come from mpi.h. It calls `handler(call, run, arguments...)`, where `run()` makes
/// the real call. A handler that takes an argument by reference can replace it before that.
#define MUSTER_WRAP(Name, count, handler)                                                                          \
    extern "C" [[gnu::visibility("default")]] int PMPI_##Name(MUSTER_EACH_##count(MUSTER_PARAMETER, MPI_##Name)) { \
        using namespace muster::record;                                                                            \
        static const auto real = reinterpret_cast<decltype(&MPI_##Name)>(real_function("PMPI_" #Name));            \
        const auto run = [&] { return real(MUSTER_EACH_##count(MUSTER_ARGUMENT, )); };                             \
        Session* const session = Session::recording();                                                             \
        if (session == nullptr || Inside::is_inside) {                                                             \
            return run();                                                                                          \
        }                                                                                                          \
        static const NameId name = session->journal.name("MPI_" #Name);                                            \
        Call call(*session, name);                                                                                 \
        return handler(call, run, MUSTER_EACH_##count(MUSTER_ARGUMENT, ));                                         \
    }                                                                                                              \
    MUSTER_ALIAS(Name)

#define MUSTER_ALIAS(Name) \
    extern "C" [[gnu::visibility("default"), gnu::alias("PMPI_" #Name)]] decltype(PMPI_##Name) MPI_##Name;
