// The start and the end of a recording. Every rank takes the same collective steps, whatever became of its log.

#include <muster/record/session.hpp>

#include <muster/mpi/logs.hpp>
#include <muster/mpi/trace/clock_offset.hpp>
#include <muster/record/messages.hpp>
#include <muster/record/settings.hpp>
#include <muster/record/thread_end.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

namespace muster::record {
namespace {

struct Job {
    std::filesystem::path folder;
    std::string merged;
    Overwrite overwrite = Overwrite::no;
    int rank = 0;
    int size = 0;
    /// The ranks that share this one's clock, and the first rank of each such host.
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm leaders = MPI_COMM_NULL;
    Time epoch = 0;
};

Job* job = nullptr;
bool has_seen_init = false;

std::string variable(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
    return value != nullptr ? value : "";
}

bool has_threads() {
    int level = MPI_THREAD_SINGLE;
    PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

bool on_all_ranks(bool holds) {
    int all = static_cast<int>(holds);
    PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return all != 0;
}

// Handles mean different things in different implementations.
bool uses_our_mpi() {
    Dl_info ours{};
    ::dladdr(reinterpret_cast<void*>(&mpi::merge_logs), &ours);
    void* const library = ::dlopen(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return library == nullptr || ::dlsym(library, "PMPI_Init") == real_function("PMPI_Init");
}

// On one rank of each host, since the folder may be its own. `step` returns what stands in the way, if anything.
bool on_each_host(const std::function<std::string()>& step) {
    std::string obstacle;
    try {
        obstacle = job->leaders == MPI_COMM_NULL ? "" : step();
    } catch (const std::filesystem::filesystem_error& error) {
        obstacle = fmt::format("{}: {}", error.path1().native(), error.code().message());
    }
    if (!obstacle.empty()) {
        say(obstacle + ", so this run is not recorded");
    }
    return on_all_ranks(obstacle.empty());
}

// Another job may have begun its logs since the command looked. No host removes any before all have looked again, and
// no rank makes its own before all have removed.
bool clear_folder() {
    std::vector<std::filesystem::path> logs;
    const auto look = [&]() -> std::string {
        logs = logs_in(job->folder);
        if (const std::optional<std::filesystem::path> log = running_log(logs)) {
            return log->native() + ": a job that is still running writes it";
        }
        return logs.empty() || job->overwrite == Overwrite::yes ? "" : logs.front().native() + ": exists";
    };
    const auto remove = [&] {
        for (const std::filesystem::path& log : logs) {
            std::filesystem::remove(log);
        }
        return std::string();
    };
    return on_each_host(look) && on_each_host(remove);
}

// Once for each host: offsets of their own would set its ranks apart by the errors of the measurements.
void measure_clock(Session* session) {
    const auto clock = [] { return raw_time() + job->epoch; };
    // So that no rank is still at work, or has yet to send to a freed request.
    PMPI_Barrier(MPI_COMM_WORLD);
    std::array<Time, 2> point{clock(), 0};
    if (job->leaders != MPI_COMM_NULL) {
        if (const std::optional<trace::ClockPoint> found = mpi::clock_offset(job->leaders, clock)) {
            point = {found->at, found->offset};
        }
    }
    PMPI_Bcast(point.data(), 2, MPI_INT64_T, 0, job->host);
    if (session != nullptr) {
        session->journal.measure_clock(point[0], point[1]);
    }
}

void join_hosts() {
    int place = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &job->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &job->size);
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &job->host);
    PMPI_Comm_rank(job->host, &place);
    PMPI_Comm_split(MPI_COMM_WORLD, place == 0 ? 0 : MPI_UNDEFINED, 0, &job->leaders);
    job->epoch = trace::now() - raw_time();
    PMPI_Bcast(&job->epoch, 1, MPI_INT64_T, 0, job->host);
}

void rescue() {
    if (Session* const session = Session::recording()) {
        session->journal.rescue();
    }
}

// The log and its locks are the parent's.
void disown() {
    Session::set_recording(nullptr);
    job = nullptr;
}

std::filesystem::path own_log() { return job->folder / log_name(job->rank, job->size); }

Session* open_log(const Clock& clock) {
    // When and as which process rank 0 began.
    std::array<std::int64_t, 2> run{trace::now(), ::getpid()};
    PMPI_Bcast(run.data(), 2, MPI_INT64_T, 0, MPI_COMM_WORLD);
    try {
        const QuietWrites quiet;
        return new Session(own_log(),
                           {.rank = job->rank, .job_size = job->size, .run = fmt::format("{:x}.{}", run[0], run[1])},
                           clock, job->epoch);
    } catch (const std::exception& error) {
        say(fmt::format("{}; rank {} runs on without logging", error.what(), job->rank));
        return nullptr;
    }
}

void start(const char* call, const Clock& clock, Ticks begin) {
    if (!uses_our_mpi()) {
        return say("the program uses another MPI library than muster was built with, and is not recorded");
    }
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        return say("a spawned process is not recorded");
    }
    job = new Job{.folder = variable(folder_variable),
                  .merged = variable(merge_variable),
                  .overwrite = variable(force_variable).empty() ? Overwrite::no : Overwrite::yes};
    join_hosts();
    if (!clear_folder()) {
        return disown();
    }
    Session* const session = open_log(clock);
    measure_clock(session);
    ::pthread_atfork(nullptr, nullptr, disown);
    if (session != nullptr) {
        Lane& lane = session->journal.lane();
        lane.add(Entry::Type::enter, begin, session->journal.name(call));
        lane.add(Entry::Type::leave, lane.ticks(), session->journal.name(call));
        session->journal.rescue();
        Session::set_recording(session);
        static_cast<void>(std::atexit(rescue));
    }
}

int initialise(const char* call, const std::function<int()>& run) {
    if (Inside::is_inside || std::exchange(has_seen_init, true) || variable(folder_variable).empty()) {
        return run();
    }
    const Inside inside;
    const Clock clock;
    const Ticks begin = clock.ticks();
    const int code = run();
    if (code == MPI_SUCCESS) {
        start(call, clock, begin);
    }
    return code;
}

// Keeps another job's --force from the log, which is closed by now. The merge can do without.
Descriptor guard_log() {
    try {
        return hold_write_lock(own_log());
    } catch (const Error&) {
        return {};
    }
}

void merge(Session* session, bool is_whole) {
    const Descriptor guard = is_whole ? guard_log() : Descriptor();
    std::string failure = "a rank's log is incomplete";
    try {
        if (on_all_ranks(is_whole)) {
            return with_live_thread([&] {
                const Inside inside;
                const QuietWrites quiet;
                mpi::merge_logs(MPI_COMM_WORLD, session->journal.writer(), job->merged, job->overwrite,
                                {.threads = 1, .on_note = say});
            });
        }
    } catch (const std::exception& error) {
        failure = error.what();
    }
    if (job->rank == 0) {
        say(fmt::format("{} is not written: {}", job->merged, failure));
    }
}

void finish() {
    Session* const session = Session::recording();
    if (session == nullptr) {
        measure_clock(nullptr);
    } else {
        {
            Call call(*session, session->journal.name("MPI_Finalize"));
            call.enter();
            measure_clock(session);
            settle_receives(call);
        }
        for (Lane& lane = session->journal.lane(); !lane.own_states.empty();) {
            lane.leave_own_state();
        }
    }
    Session::set_recording(nullptr);
    const bool is_whole = session != nullptr && session->journal.close();
    if (!job->merged.empty()) {
        merge(session, is_whole);
    }
    job = nullptr;
}

// A program that takes its functions from a handle of the MPI library passes by the wrappers.
[[gnu::destructor]] void tell_if_bypassed() {
    int is_initialised = 0;
    if (!has_seen_init && PMPI_Initialized(&is_initialised) == MPI_SUCCESS && is_initialised != 0) {
        say("nothing was recorded: the program did not call MPI through the dynamic linker");
    }
}

}  // namespace

Session::Session(const std::string& path, const trace::LogOptions& options, const Clock& clock, Time epoch)
    : journal(path, options, clock, epoch),
      communicators(journal.writer()),
      rank(options.rank),
      is_threaded(has_threads()) {}

}  // namespace muster::record

using namespace muster::record;

#define MUSTER_REAL(Name) reinterpret_cast<decltype(&MPI_##Name)>(real_function("PMPI_" #Name))

extern "C" [[gnu::visibility("default")]] int PMPI_Init(int* argc, char*** argv) {
    return initialise("MPI_Init", [&] { return MUSTER_REAL(Init)(argc, argv); });
}
MUSTER_ALIAS(Init)

extern "C" [[gnu::visibility("default")]] int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
    return initialise("MPI_Init_thread", [&] { return MUSTER_REAL(Init_thread)(argc, argv, required, provided); });
}
MUSTER_ALIAS(Init_thread)

extern "C" [[gnu::visibility("default")]] int PMPI_Finalize() {
    const Inside inside;
    if (job != nullptr) {
        finish();
    }
    return MUSTER_REAL(Finalize)();
}
MUSTER_ALIAS(Finalize)

extern "C" [[gnu::visibility("default")]] int PMPI_Abort(MPI_Comm comm, int errorcode) {
    if (Session* const session = Session::recording()) {
        Lane& lane = session->journal.lane();
        lane.add(Entry::Type::enter, lane.ticks(), session->journal.name("MPI_Abort"));
        session->journal.rescue();
    }
    return MUSTER_REAL(Abort)(comm, errorcode);
}
MUSTER_ALIAS(Abort)
