#include <muster/bindings/c/boundary.hpp>
#include <muster/bindings/c/handles.hpp>

using namespace muster;
using namespace muster::bindings;

namespace {

static_assert(MUSTER_UNKNOWN == trace::unknown && MUSTER_WORLD == trace::LogWriter::world());

trace::LogWriter& writer_of(muster_log* log) { return need(log, "log").writer; }
trace::ThreadLog& events_of(muster_thread* thread) { return *need(thread, "thread").events; }

}  // namespace

int64_t muster_now() { return trace::now(); }

muster_status muster_log_open(muster_log** log, const char* path, const muster_log_options* options) {
    return guard([&] {
        muster_log*& place = cleared(log);
        const muster_log_options given = or_defaults(options);
        const trace::LogOptions chosen{.rank = given.rank,
                                       .job_size = given.job_size,
                                       .host = optional_text(given.host),
                                       .overwrite = overwrite_of(given.overwrite),
                                       .level = level_of(given.level)};
        place = new muster_log{.writer = trace::LogWriter(optional_text(path), chosen)};
    });
}

muster_status muster_log_name(muster_log* log, const char* text, const char* colour, const char* category,
                              uint32_t* name) {
    return guard([&] {
        need(name, "place for the name") =
            writer_of(log).name(need_text(text, "name"), optional_text(colour), optional_text(category));
    });
}

muster_status muster_log_communicator(muster_log* log, uint32_t parent, const int32_t* members, size_t count,
                                      const char* name, uint32_t* communicator) {
    return guard([&] {
        uint32_t& place = need(communicator, "place for the communicator");
        const std::span ranks = need(members, count, "list of members");
        if (std::ranges::any_of(ranks, [](trace::Rank rank) { return rank < 0 || rank > trace::max_rank; })) {
            fail(Fault::usage, "a member of the communicator is no rank");
        }
        place = writer_of(log).derive_communicator(parent, trace::RankList(ranks), optional_text(name));
    });
}

muster_status muster_log_thread(muster_log* log, uint32_t number, const char* name, muster_thread** thread) {
    return guard([&] {
        muster_thread*& place = cleared(thread);
        const muster_thread made{.writer = &writer_of(log), .events = &log->writer.thread(number, optional_text(name))};
        const std::scoped_lock lock(log->mutex);
        place = &log->threads.emplace(number, made).first->second;
    });
}

muster_status muster_log_clock(muster_log* log, int64_t time, int64_t offset) {
    return guard([&] { writer_of(log).measure_clock(time, offset); });
}

muster_status muster_log_close(muster_log** log) {
    return guard([&] { take(log, "log")->writer.close(); });
}

muster_status muster_enter(muster_thread* thread, int64_t time, uint32_t name) {
    return guard([&] { events_of(thread).enter(time, name); });
}

muster_status muster_leave(muster_thread* thread, int64_t time, uint32_t name) {
    return guard([&] { events_of(thread).leave(time, name); });
}

muster_status muster_instant(muster_thread* thread, int64_t time, uint32_t name) {
    return guard([&] { events_of(thread).instant(time, name); });
}

muster_status muster_send(muster_thread* thread, int64_t time, int32_t peer, int32_t tag, int64_t bytes,
                          uint32_t communicator) {
    return guard(
        [&] { events_of(thread).send(time, {peer, tag, std::max<int64_t>(bytes, trace::unknown), communicator}); });
}

muster_status muster_recv(muster_thread* thread, int64_t time, int32_t peer, int32_t tag, int64_t bytes,
                          uint32_t communicator) {
    return guard(
        [&] { events_of(thread).recv(time, {peer, tag, std::max<int64_t>(bytes, trace::unknown), communicator}); });
}

muster_status muster_collective(muster_thread* thread, int64_t begin, int64_t end, const char* name, int32_t root,
                                int64_t bytes, uint32_t communicator) {
    return guard([&] {
        trace::ThreadLog& events = events_of(thread);
        const std::string text = need_text(name, "name");
        events.collective(end, thread->writer->name(text),
                          {.operation = trace::operation_of(text),
                           .begin = begin,
                           .root = std::max(root, trace::unknown),
                           .bytes = std::max<int64_t>(bytes, trace::unknown),
                           .communicator = communicator});
    });
}

muster_status muster_counter_int64(muster_thread* thread, int64_t time, uint32_t name, int64_t value) {
    return guard([&] { events_of(thread).counter(time, name, value); });
}

muster_status muster_counter_uint64(muster_thread* thread, int64_t time, uint32_t name, uint64_t value) {
    return guard([&] { events_of(thread).counter(time, name, value); });
}

muster_status muster_counter_double(muster_thread* thread, int64_t time, uint32_t name, double value) {
    return guard([&] { events_of(thread).counter(time, name, value); });
}

muster_status muster_flush(muster_thread* thread) {
    return guard([&] { events_of(thread).flush(); });
}
