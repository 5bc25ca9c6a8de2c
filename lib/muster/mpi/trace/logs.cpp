#include <muster/mpi/logs.hpp>
#include <muster/mpi/shared_output.hpp>
#include <muster/mpi/trace/clock_trips.hpp>
#include <muster/mpi/trace/tree.hpp>

namespace muster::mpi {
namespace {

using trace::Time;

constexpr int turn_tag = Group::first_free_tag;
constexpr int trip_tag = turn_tag + 1;

// Nothing on rank 0. A rank that waits for its turn leaves its core to the others.
std::optional<trace::ClockPoint> clock_offset(MPI_Comm communicator, const std::function<Time()>& clock) {
    const Context context{.threads = 1};
    const Group group(communicator, context);
    if (!group.is_root()) {
        static_cast<void>(receive(group.communicator(), 0, turn_tag));
        return make_trips(group.communicator(), trip_tag, clock);
    }
    for (int rank = 1; rank < group.size(); ++rank) {
        Outbox(group.communicator(), turn_tag).post(rank, {});
        answer_trips(group.communicator(), rank, trip_tag, clock);
    }
    return std::nullopt;
}

}  // namespace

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
