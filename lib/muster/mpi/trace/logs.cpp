#include <muster/mpi/logs.hpp>
#include <muster/mpi/shared_output.hpp>
#include <muster/mpi/trace/clock_offset.hpp>
#include <muster/mpi/trace/tree.hpp>

#include <numeric>

namespace muster::mpi {
namespace {

using trace::Time;

constexpr int trips = 16;
constexpr int turn_tag = Group::first_free_tag;
constexpr int trip_tag = turn_tag + 1;

// These block, since a poll would blur the readings.
void answer_trips(MPI_Comm communicator, int rank, const std::function<Time()>& clock) {
    Outbox(communicator, turn_tag).post(rank, {});
    for (int trip = 0; trip < trips; ++trip) {
        MPI_Recv(nullptr, 0, MPI_BYTE, rank, trip_tag, communicator, MPI_STATUS_IGNORE);
        const Time reading = clock();
        MPI_Send(&reading, 1, MPI_INT64_T, rank, trip_tag, communicator);
    }
}

trace::ClockPoint make_trips(MPI_Comm communicator, const std::function<Time()>& clock) {
    static_cast<void>(receive(communicator, 0, turn_tag));
    trace::ClockPoint best{};
    Time quickest = trace::latest_time;
    bool clocks_differ = false;
    for (int trip = 0; trip < trips; ++trip) {
        Time reference = 0;
        const Time sent = clock();
        MPI_Send(nullptr, 0, MPI_BYTE, 0, trip_tag, communicator);
        MPI_Recv(&reference, 1, MPI_INT64_T, 0, trip_tag, communicator, MPI_STATUS_IGNORE);
        const Time back = clock();
        clocks_differ = clocks_differ || reference < sent || reference > back;
        if (back >= sent && back - sent < quickest) {
            quickest = back - sent;
            best = {.at = std::midpoint(sent, back), .offset = reference - std::midpoint(sent, back)};
        }
    }
    return {.at = best.at, .offset = clocks_differ ? best.offset : 0};
}

}  // namespace

std::optional<trace::ClockPoint> clock_offset(MPI_Comm communicator, const std::function<Time()>& clock) {
    const Context context{.threads = 1};
    const Group group(communicator, context);
    for (int rank = 1; group.is_root() && rank < group.size(); ++rank) {
        answer_trips(group.communicator(), rank, clock);
    }
    return group.is_root() ? std::nullopt : std::optional(make_trips(group.communicator(), clock));
}

void measure_clock(MPI_Comm communicator, trace::LogWriter& log, const std::function<Time()>& clock) {
    if (const std::optional<trace::ClockPoint> point = clock_offset(communicator, clock)) {
        log.measure_clock(point->at, point->offset);
    }
}

void merge_logs(MPI_Comm communicator, trace::LogWriter& log, const std::string& path, Overwrite overwrite,
                const Context& context) {
    Group group(communicator, context);
    group.together([&] {
        const Input input{.file = log.read_back()};
        const formats::Format& format = formats::output_format(formats::Half::trace, path, "");
        const SharedTrace trace(group, {&input, 1}, {});
        trace.check_split_ranks();
        SharedOutput file(group, [&] {
            refuse_as_output(*input.file, path);
            return format.open_output(path, overwrite);
        });
        merge_up_tree(group, trace, TraceMerge().fan_in, [&] {
            return formats::create_trace_sink(group.context(), format, trace.definitions(), file.file());
        });
        file.commit();
    });
}

}  // namespace muster::mpi
