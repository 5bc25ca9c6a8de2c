#include <muster/trace/log_writer.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/trace/definitions.hpp>
#include <muster/trace/matching/sequencer.hpp>
#include <muster/trace/native/file_writer.hpp>
#include <muster/trace/runs.hpp>

#include <unistd.h>

#include <atomic>
#include <bit>
#include <exception>
#include <map>
#include <mutex>

namespace muster::trace {
namespace {

constexpr std::size_t block_attribute_bytes = std::size_t{1} << 18U;

LogOptions checked(LogOptions options) {
    if (options.rank < 0 || options.rank > max_rank || options.job_size < 0 ||
        (options.job_size > 0 && options.rank >= options.job_size)) {
        fail(Fault::usage, "rank {} is not one of a job's {} ranks", options.rank, options.job_size);
    }
    if (std::array<char, 256> name{}; options.host.empty() && ::gethostname(name.data(), name.size() - 1) == 0) {
        options.host = name.data();
    }
    if (options.run.find(' ') != std::string::npos || options.run.size() > Name::max_size) {
        fail(Fault::usage, "a run's id is one word, of at most {} bytes", Name::max_size);
    }
    if (options.run.empty()) {
        options.run = launched_run(options.rank);
    }
    return options;
}

void check_users_attributes(const std::string& path, ByteView attributes) {
    try {
        check_attributes(attributes);
    } catch (const Malformed& cause) {
        fail(Fault::usage, "{}: {}", path, cause.what());
    }
}

}  // namespace

struct LogWriter::Shared {
    Shared(const std::string& target, const LogOptions& chosen)
        : path(target.empty() ? fmt::format("the log of rank {}", chosen.rank) : target),
          has_path(!target.empty()),
          options(checked(chosen)),
          output(has_path ? OutputFile::live(path, options.overwrite) : OutputFile::scratch("", options.memory)),
          file(output, false, options.level) {}

    // Runs `write` alone, and hands its frames to the operating system. After a failure the file is past mending.
    template <class Write>
    void append(const Write& write) {
        const std::scoped_lock lock(mutex);
        if (!is_open) {
            fail(Fault::usage, "{}: is closed, or an earlier write failed", path);
        }
        is_open = false;
        write();
        output.flush();
        is_open = true;
    }

    void check_communicator(CommunicatorId id) const {
        if (id >= communicator_count.load(std::memory_order_relaxed)) {
            fail(Fault::usage, "{}: communicator {} has not been defined", path, id);
        }
    }

    void number(Kind kind, Detail& detail, std::optional<std::uint64_t> given = {}) {
        const std::scoped_lock lock(mutex);
        check_communicator(detail.communicator);
        if (detail.peer > max_rank) {
            fail(Fault::usage, "{}: {} is no rank", path, detail.peer);
        }
        detail.number = given.value_or(unnumbered);
        sequencer.number(kind, detail);
    }

    const std::string path;
    const bool has_path;
    InputPointer nameless;
    const LogOptions options;
    const int exceptions_at_start = std::uncaught_exceptions();
    std::atomic<std::size_t> name_count = 1;
    std::atomic<std::size_t> communicator_count = 2;
    std::atomic<bool> is_closed = false;

    std::mutex mutex;
    OutputFile output;
    native::FileWriter file;
    bool is_open = true;
    std::map<std::pair<std::string, std::string>, NameId> name_ids{{{}, 0}};
    std::map<std::string, std::uint64_t> creation_counts;
    std::map<std::uint32_t, std::unique_ptr<ThreadLog>> threads;
    Sequencer sequencer;
};

struct ThreadLog::State {
    LogWriter* writer;
    Location location;
    Slice block;
    Time last_time = earliest_time;
    /// How many events came before their predecessors.
    std::uint64_t held = 0;
};

LogWriter::LogWriter(const std::string& path, const LogOptions& options)
    : shared_(std::make_unique<Shared>(path, options)) {
    shared_->append([&] {
        Definitions& definitions = shared_->file.definitions();
        definitions.job_size = options.job_size;
        if (const std::string_view run = shared_->options.run; !run.empty()) {
            definitions.attributes.append(Attributes().add(run_key, run).bytes());
        }
        definitions.communicators.push_back({.key = "world", .members = RankList::world(options.job_size)});
        // So that a rank which logs nothing is still there.
        definitions.locations.push_back({.location = {.rank = options.rank}, .host = shared_->options.host});
        shared_->file.write_definitions();
    });
}

LogWriter::~LogWriter() {
    try {
        if (std::uncaught_exceptions() == shared_->exceptions_at_start) {
            close();
        }
        for (const auto& [number, log] : shared_->threads) {
            log->flush();
        }
    } catch (const std::exception&) {
        return;  // The file stays unfinished, and its readers will say so.
    }
}

NameId LogWriter::name(const std::string& text, const std::string& colour, const std::string& category) {
    if (text.size() > Name::max_size) {
        fail(Fault::limit, "{}: a name of {} bytes is past the limit of {}", shared_->path, text.size(),
             Name::max_size);
    }
    const std::scoped_lock lock(shared_->mutex);
    std::vector<Name>& names = shared_->file.definitions().names;
    const auto [entry, added] = shared_->name_ids.try_emplace({text, category}, static_cast<NameId>(names.size()));
    if (added) {
        names.push_back({.text = text, .colour = colour, .category = category});
        shared_->name_count = names.size();
    }
    return entry->second;
}

CommunicatorId LogWriter::define(Communicator communicator) {
    leave_members_to_lowest(communicator, shared_->options.rank);
    std::vector<Communicator>& all = shared_->file.definitions().communicators;
    all.push_back(std::move(communicator));
    shared_->communicator_count = all.size();
    return static_cast<CommunicatorId>(all.size() - 1);
}

CommunicatorId LogWriter::add_communicator(Communicator communicator) {
    const std::scoped_lock lock(shared_->mutex);
    return define(std::move(communicator));
}

CommunicatorId LogWriter::derive_communicator(CommunicatorId parent, const RankList& members, const std::string& name) {
    const std::scoped_lock lock(shared_->mutex);
    shared_->check_communicator(parent);
    const std::string parent_key = shared_->file.definitions().communicators[parent].key;
    const std::uint64_t count = shared_->creation_counts[parent_key]++;
    if (members.empty()) {
        return 0;
    }
    return define(
        {.key = fmt::format("{}/{}@{}", parent_key, count, members.lowest()), .name = name, .members = members});
}

CommunicatorId LogWriter::intercommunicator(const RankList& local, const RankList& remote, const std::string& name) {
    if (local.empty() || remote.empty()) {
        fail(Fault::usage, "{}: an intercommunicator needs two groups", shared_->path);
    }
    const auto [low, high] =
        std::minmax(local, remote, [](const RankList& a, const RankList& b) { return a.lowest() < b.lowest(); });
    // The two sides share no parent, so the groups themselves stand in for one.
    const std::string groups =
        fmt::format("inter-{:012x}", container::checksum(as_bytes(low.text() + "|" + high.text())) >> 16U);
    const std::scoped_lock lock(shared_->mutex);
    return define({.key = fmt::format("{}#{}", groups, shared_->creation_counts[groups]++),
                   .name = name,
                   .members = low,
                   .remote = high});
}

ThreadLog& LogWriter::thread(std::uint32_t number, const std::string& name) {
    const std::scoped_lock lock(shared_->mutex);
    std::unique_ptr<ThreadLog>& log = shared_->threads[number];
    if (!log) {
        const Location location{.rank = shared_->options.rank, .thread = number};
        log.reset(new ThreadLog(*this, location));
        if (number != 0 || !name.empty()) {
            shared_->file.definitions().locations.push_back(
                {.location = location, .name = name, .host = shared_->options.host});
        }
    }
    return *log;
}

void LogWriter::measure_clock(Time time, Time offset) {
    shared_->append([&] { shared_->file.write_clock(shared_->options.rank, {.at = time, .offset = offset}); });
}

void LogWriter::add_attributes(ByteView attributes) {
    const std::scoped_lock lock(shared_->mutex);
    Bytes all = shared_->file.definitions().attributes;
    all.append(attributes);
    check_users_attributes(shared_->path, all);
    shared_->file.definitions().attributes = std::move(all);
}

void LogWriter::close() {
    if (shared_->is_closed.exchange(true)) {
        return;
    }
    std::uint64_t held = 0;
    for (const auto& [number, log] : shared_->threads) {
        log->flush();
        held += log->state_->held;
    }
    shared_->append([&] {
        if (held > 0) {
            shared_->file.definitions().corrections.push_back(
                {.method = Correction::Method::held, .rank = shared_->options.rank, .count = held});
        }
        shared_->file.finish();
    });
    shared_->is_open = false;
    if (shared_->has_path) {
        shared_->output.commit();
    } else {
        shared_->nameless = shared_->output.read_back();
    }
}

InputPointer LogWriter::read_back() {
    close();
    if (!shared_->has_path && !shared_->nameless) {
        fail(Fault::io, "{}: could not be finished", shared_->path);
    }
    return shared_->has_path ? std::make_shared<InputFile>(shared_->path) : shared_->nameless;
}

ThreadLog::ThreadLog(LogWriter& writer, Location location)
    : state_(std::make_unique<State>(State{.writer = &writer, .location = location})) {}

ThreadLog::~ThreadLog() = default;

void ThreadLog::add(Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes) {
    const LogWriter::Shared& shared = *state_->writer->shared_;
    if (shared.is_closed.load(std::memory_order_relaxed)) {
        fail(Fault::usage, "{}: is closed", shared.path);
    }
    if (name >= shared.name_count.load(std::memory_order_relaxed)) {
        fail(Fault::usage, "{}: name {} has not been defined", shared.path, name);
    }
    if (!attributes.empty()) {
        check_users_attributes(shared.path, attributes);
    }
    state_->held += static_cast<std::uint64_t>(time < state_->last_time);
    state_->last_time = std::max(state_->last_time, time);
    state_->block.add(state_->location, state_->last_time, kind, name, detail, attributes);
    if (state_->block.events.size() >= shared.options.block_events ||
        state_->block.attribute_bytes.size() >= block_attribute_bytes) {
        flush();
    }
}

void ThreadLog::add_message(Time time, Kind kind, const Message& message, ByteView attributes) {
    Detail detail{.bytes = message.bytes,
                  .peer = std::max(message.peer, unknown),
                  .tag = std::max(message.tag, unknown),
                  .communicator = message.communicator};
    state_->writer->shared_->number(kind, detail, message.sequence);
    add(time, kind, 0, detail, attributes);
}

void ThreadLog::send(Time time, const Message& message, ByteView attributes) {
    add_message(time, Kind::send, message, attributes);
}

void ThreadLog::recv(Time time, const Message& message, ByteView attributes) {
    add_message(time, Kind::recv, message, attributes);
}

void ThreadLog::collective(Time time, NameId name, const Collective& collective, ByteView attributes) {
    const Time end = std::max(time, state_->last_time);
    Detail detail{.bytes = collective.bytes,
                  .lead = distance(std::min(collective.begin, end), end),
                  .peer = collective.root,
                  .communicator = collective.communicator,
                  .variant = static_cast<std::uint8_t>(collective.operation)};
    state_->writer->shared_->number(Kind::collective, detail);
    add(time, Kind::collective, name, detail, attributes);
}

void ThreadLog::numbered(Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes) {
    const LogWriter::Shared& shared = *state_->writer->shared_;
    shared.check_communicator(detail.communicator);
    if (!is_communication(kind) || detail.number == unnumbered || detail.peer < unknown || detail.peer > max_rank ||
        detail.tag < unknown) {
        fail(Fault::usage, "{}: this is no numbered message or collective", shared.path);
    }
    add(time, kind, name, detail, attributes);
}

void ThreadLog::counter(Time time, NameId name, std::int64_t value) {
    add(time, Kind::counter, name,
        {.number = static_cast<std::uint64_t>(value), .variant = static_cast<std::uint8_t>(CounterType::int64)}, {});
}

void ThreadLog::counter(Time time, NameId name, std::uint64_t value) {
    add(time, Kind::counter, name, {.number = value, .variant = static_cast<std::uint8_t>(CounterType::uint64)}, {});
}

void ThreadLog::counter(Time time, NameId name, double value) {
    add(time, Kind::counter, name,
        {.number = std::bit_cast<std::uint64_t>(value), .variant = static_cast<std::uint8_t>(CounterType::float64)},
        {});
}

void ThreadLog::flow(Time time, NameId name, FlowPhase phase, std::uint64_t id, ByteView attributes) {
    add(time, Kind::flow, name, {.number = id, .variant = static_cast<std::uint8_t>(phase)}, attributes);
}

void ThreadLog::flush() {
    if (state_->block.empty()) {
        return;
    }
    LogWriter::Shared& shared = *state_->writer->shared_;
    const std::vector<native::PreparedBlock> blocks =
        native::prepare_blocks(state_->block, false, shared.options.level);
    state_->block.clear();
    shared.append([&] {
        for (const native::PreparedBlock& block : blocks) {
            shared.file.write(block);
        }
    });
}

}  // namespace muster::trace
