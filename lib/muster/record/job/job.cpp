#include <muster/record/job/job.hpp>

#include <muster/record/settings.h>
#include <muster/mpi/trace/clock_trips.hpp>
#include <muster/record/job/endings.hpp>
#include <muster/record/job/merging.hpp>
#include <muster/record/rank/call.hpp>

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace muster::record {
namespace {

// Every rank takes the same collective steps, whatever has become of its log.
struct Job {
    Helper helper;
    Membership own;
    std::string log;
    std::string merged;
    /// Our own copy of the world; the ranks that share this one's clock; and the first rank of each such host.
    MPI_Comm all = MPI_COMM_NULL;
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm leaders = MPI_COMM_NULL;
};

Job* job = nullptr;

std::string variable(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
    return value != nullptr ? value : "";
}

bool on_all_ranks(bool holds) {
    int all = static_cast<int>(holds);
    PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, job->all);
    return all != 0;
}

// On one rank of each host, since the folder may be its own.
bool on_each_host(Order order) { return on_all_ranks(job->leaders == MPI_COMM_NULL || job->helper.order(order)); }

void join_hosts() {
    Membership& own = job->own;
    PMPI_Comm_rank(MPI_COMM_WORLD, &own.rank);
    static_cast<void>(job->helper.order(Order::meet, bytes_of(own.rank)));
    // A rank that is not recorded could take a blocking collective of ours for its own, and compute with our data.
    MPI_Request meeting = MPI_REQUEST_NULL;
    PMPI_Ibarrier(MPI_COMM_WORLD, &meeting);
    PMPI_Wait(&meeting, MPI_STATUS_IGNORE);
    PMPI_Comm_dup(MPI_COMM_WORLD, &job->all);
    PMPI_Comm_set_errhandler(job->all, MPI_ERRORS_RETURN);
    PMPI_Comm_size(job->all, &own.job_size);
    int place = 0;
    PMPI_Comm_split_type(job->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &job->host);
    PMPI_Comm_rank(job->host, &place);
    PMPI_Comm_split(job->all, place == 0 ? 0 : MPI_UNDEFINED, 0, &job->leaders);
    const Time now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    own.epoch = now - raw_time();
    PMPI_Bcast(&own.epoch, 1, MPI_INT64_T, 0, job->host);
    own.process = ::getpid();
    own.run = {now, own.process};
    PMPI_Bcast(own.run.data(), 2, MPI_INT64_T, 0, job->all);
    static_cast<void>(job->helper.order(Order::met));
}

void leave_job() {
    for (MPI_Comm* communicator : {&job->leaders, &job->host, &job->all}) {
        if (*communicator != MPI_COMM_NULL) {
            PMPI_Comm_free(communicator);
        }
    }
    std::exchange(job, nullptr)->helper.hang_up();
}

// Once for each host: offsets of their own would set its ranks apart by the errors of the measurements.
trace::ClockPoint measure_clock() {
    constexpr int tag = 0;
    const auto clock = [] { return raw_time() + job->own.epoch; };
    // So that no rank is still at work, or has yet to send to a freed request.
    PMPI_Barrier(job->all);
    trace::ClockPoint point{.at = clock(), .offset = 0};
    if (job->own.rank == 0) {
        int hosts = 0;
        PMPI_Comm_size(job->leaders, &hosts);
        for (int host = 1; host < hosts; ++host) {
            mpi::answer_trips(job->leaders, host, tag, clock);
        }
    } else if (job->leaders != MPI_COMM_NULL) {
        point = mpi::make_trips(job->leaders, tag, clock);
    }
    PMPI_Bcast(&point, sizeof point, MPI_BYTE, 0, job->host);
    return point;
}

void log_clock(Journal& journal, trace::ClockPoint point) {
    journal.add({.type = Type::clock, .time = point.at}, point.offset);
}

// Null if there is none, and someone has said why.
journal::Header* open_journal() {
    int file = -1;
    if (!job->helper.order(Order::open, bytes_of(job->own), &file)) {
        return nullptr;
    }
    struct stat status{};
    void* const memory = ::fstat(file, &status) != 0
                             ? MAP_FAILED
                             : ::mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ::close(file);
    if (memory == MAP_FAILED) {
        say("rank " + std::to_string(job->own.rank) + " cannot map its journal, and runs on without logging");
        return nullptr;
    }
    return static_cast<journal::Header*>(memory);
}

// False if the log is incomplete.
bool end_session(Session& session, trace::ClockPoint point) {
    Turn turn(session);
    log_clock(session.journal, point);
    settle_receives(turn);
    abandon_calls(turn, 0);
    while (!turn.thread.own_states.empty()) {
        turn.leave_own_state();
    }
    for (Thread& thread : session.threads) {
        turn.end_polls(thread);
    }
    Session::current = nullptr;
    return session.journal.stop();
}

// MPI_Finalize runs this after the program's own callbacks, which may still have work for the other ranks.
int finish(MPI_Comm, int, void*, void*) {
    if (job == nullptr) {
        return MPI_SUCCESS;
    }
    const trace::ClockPoint point = [] {
        const Unrecorded unrecorded;
        return measure_clock();
    }();
    Session* const session = Turn::possible();
    const bool is_whole = session != nullptr && end_session(*session, point) && job->helper.order(Order::close);
    const Unrecorded unrecorded;
    stop_watching_endings();
    if (!job->merged.empty() && on_all_ranks(is_whole)) {
        merge_logs(job->all, job->helper, job->log);
    } else if (!job->merged.empty() && job->own.rank == 0) {
        say(job->merged + " is not written: a rank's log is incomplete");
    }
    leave_job();
    return MPI_SUCCESS;
}

// Attributes are deleted last first.
void finish_in_finalize() {
    const auto no_copy = [](MPI_Comm, int, void*, void*, void*, int* is_copied) {
        *is_copied = 0;
        return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(no_copy, finish, &key, nullptr);
#ifdef MPICH_NUMVERSION
    // MPICH goes on to delete those of the world while it still works.
    PMPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
#else
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
#endif
    PMPI_Comm_free_keyval(&key);
}

// The journal and the helper are the parent's.
void disown() {
    if (Session* const session = Session::current.exchange(nullptr)) {
        session->journal.stop();
    }
    stop_watching_endings();
    if (job != nullptr) {
        std::exchange(job, nullptr)->helper.hang_up();
    }
}

// Null if this rank is not recorded.
Session* start(Clock& clock) {
    const Unrecorded unrecorded;
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        say("a spawned process is not recorded");
        leave_job();
        return nullptr;
    }
    join_hosts();
    // No host removes any log before all have looked, and no rank makes its own before all have removed.
    if (!on_each_host(Order::look) || !on_each_host(Order::clear)) {
        leave_job();
        return nullptr;
    }
    job->log = variable(MUSTER_FOLDER_VARIABLE) + "/" + log_name(job->own.rank, job->own.job_size);
    job->merged = variable(MUSTER_MERGE_VARIABLE);
    journal::Header* const header = open_journal();
    const trace::ClockPoint point = measure_clock();
    finish_in_finalize();
    ::pthread_atfork(nullptr, nullptr, disown);
    if (header == nullptr) {
        return nullptr;
    }
    int level = MPI_THREAD_SINGLE;
    PMPI_Query_thread(&level);
    clock.epoch = job->own.epoch;
    auto* const session = new Session(*header, job->helper, clock, job->own.rank, level == MPI_THREAD_MULTIPLE);
    ::pthread_key_create(&session->thread_key, end_thread);
    log_clock(session->journal, point);
    watch_endings(header->ending, clock.epoch);
    return session;
}

}  // namespace

int initialise(const char* name, Caller caller, const std::function<int()>& real) {
    static bool has_been_called = false;
    if (std::exchange(has_been_called, true)) {
        return real();
    }
    Clock clock;
    const Time begin = raw_time();
    job = new Job();
    const int code = real();
    if (code != MPI_SUCCESS) {
        disown();
    } else if (Session* const session = start(clock)) {
        this_thread.is_first = true;
        Turn turn(*session);
        const NameId state = turn.name(name);
        session->journal.add(turn.head(Type::enter, state, begin + clock.epoch),
                             journal::Asked{.site = session->sites.of(caller)});
        session->journal.add(turn.head(Type::leave, state, turn.fresh_time()));
        Session::current = session;
    }
    return code;
}

}  // namespace muster::record
