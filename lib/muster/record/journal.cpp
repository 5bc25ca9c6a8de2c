#include <muster/record/journal.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/record/thread_end.hpp>

#include <fmt/format.h>

#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstdio>

namespace muster::record {
namespace {

using namespace std::chrono_literals;
using trace::Kind;

constexpr auto beat_period = 200ms;
constexpr Time longest_doubt = std::chrono::nanoseconds(500ms).count();

trace::Detail detail_of(const Entry& entry) {
    return {.number = entry.number,
            .bytes = entry.bytes,
            .peer = entry.peer,
            .tag = entry.tag,
            .communicator = entry.communicator,
            .variant = static_cast<std::uint8_t>(entry.operation)};
}

trace::Attributes attributes_of_collective(const Entry& entry) {
    trace::Attributes attributes;
    for (const auto& [key, size] : {std::pair("sent", entry.sent), std::pair("received", entry.received)}) {
        if (size >= 0 && size != entry.bytes) {
            attributes.add(key, static_cast<std::uint64_t>(size));
        }
    }
    if (entry.request != 0) {
        attributes.add("request", entry.request);
    }
    return attributes;
}

}  // namespace

void say(const std::string& message) {
    const QuietWrites quiet;
    static_cast<void>(std::fputs(fmt::format("muster trace record: {}\n", printable_line(message)).c_str(), stderr));
}

QuietWrites::QuietWrites() : errno_(errno) {
    ::sigemptyset(&limit_);
    ::sigaddset(&limit_, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &limit_, &before_);
}

QuietWrites::~QuietWrites() {
    if (::sigismember(&before_, SIGXFSZ) == 0) {
        const timespec at_once{};
        ::sigtimedwait(&limit_, nullptr, &at_once);
        ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }
    errno = errno_;
}

void Lane::add_in_doubt(Entry entry, ReceivePointer receive) {
    {
        const std::scoped_lock lock(journal_->mutex_);
        if (journal_->has_stopped_) {
            return;
        }
        in_doubt_.push_back(std::move(receive));
    }
    entry.type = Entry::Type::recv_in_doubt;
    add(entry);
}

void Lane::leave_own_state() {
    if (!own_states.empty()) {
        add(Entry::Type::leave, ticks(), own_states.back());
        own_states.pop_back();
    }
}

void Lane::make_room() {
    const std::scoped_lock lock(journal_->mutex_);
    journal_->attempt([this] {
        journal_->drain(*this, Journal::Waiting::some);
        if (head_ - tail_ == capacity) {
            journal_->drain(*this, Journal::Waiting::none);
        }
    });
    if (journal_->has_stopped_) {
        tail_ = head_.load();
    }
}

Journal::Journal(const std::string& path, const trace::LogOptions& options, const Clock& clock, Time epoch)
    : writer_(path, options), rank_(options.rank), epoch_(epoch), process_(::getpid()), clock_(clock) {
    ::pthread_key_create(&thread_end_, retire);
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &before, [](sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    flusher_ = std::thread([this] { beat(); });
}

Lane& Journal::add_lane() {
    watch_thread();
    const std::scoped_lock lock(mutex_);
    own_lane = lanes_.emplace_back(std::make_unique<Lane>(*this, clock_, writer_.thread(thread_count_++))).get();
    ::pthread_setspecific(thread_end_, own_lane);
    return *own_lane;
}

void Journal::retire(void* lane) {
    Lane& ended = *static_cast<Lane*>(lane);
    Journal& journal = ended.journal();
    if (::getpid() != journal.process_) {
        return;
    }
    const std::scoped_lock lock(journal.mutex_);
    journal.attempt([&] {
        journal.drain(ended, Waiting::none);
        ended.log_->flush();
    });
    own_lane = nullptr;
    if (ended.late_.empty()) {
        std::erase_if(journal.lanes_, [&](const auto& other) { return other.get() == &ended; });
    }
}

void Journal::beat() {
    std::unique_lock lock(mutex_);
    while (!stopped_.wait_for(lock, beat_period, [this] { return has_stopped_; })) {
        attempt([this] { write_all(Waiting::some); });
    }
}

void Journal::attempt(const std::function<void()>& work) {
    if (has_stopped_) {
        return;
    }
    try {
        with_live_thread([&] {
            const QuietWrites quiet;
            work();
        });
    } catch (const std::exception& error) {
        has_stopped_ = true;
        say(fmt::format("{}; rank {} runs on without logging", error.what(), rank_));
    }
}

void Journal::measure_clock(Time time, Time offset) {
    const std::scoped_lock lock(mutex_);
    attempt([&] { writer_.measure_clock(time, offset); });
}

void Journal::rescue() {
    // A signal handler may call exit on a thread that holds the lock.
    if (const std::unique_lock lock(mutex_, 2s); lock) {
        attempt([this] { write_all(Waiting::none); });
    }
}

bool Journal::close() {
    bool is_whole = false;
    {
        const std::scoped_lock lock(mutex_);
        attempt([&] {
            write_all(Waiting::none);
            writer_.close();
            is_whole = true;
        });
        has_stopped_ = true;
    }
    stopped_.notify_all();
    flusher_.join();
    return is_whole;
}

void Journal::write_all(Waiting waiting) {
    for (const std::unique_ptr<Lane>& lane : lanes_) {
        drain(*lane, waiting);
        lane->log_->flush();
        lane->has_polled_ = false;
    }
}

void Journal::drain(Lane& lane, Waiting waiting) {
    const std::uint64_t head = lane.head_.load(std::memory_order_acquire);
    std::uint64_t tail = lane.tail_.load(std::memory_order_relaxed);
    clock_.calibrate();
    write_late(lane);
    for (; tail != head; ++tail) {
        const Entry& entry = lane.ring_[tail % Lane::capacity];
        if (entry.type != Entry::Type::recv_in_doubt) [[likely]] {
            write(lane, entry);
        } else if (!write_in_doubt(lane, entry, waiting)) {
            break;
        }
    }
    lane.tail_.store(tail, std::memory_order_release);
}

void Journal::write(Lane& lane, const Entry& entry) {
    // Two calibrations may differ by some nanoseconds.
    const Time time = lane.last_time_ = std::max(lane.last_time_, time_of(entry.ticks));
    trace::ThreadLog& log = *lane.log_;
    switch (entry.type) {
        case Entry::Type::enter:
            return log.enter(time, entry.name);
        case Entry::Type::leave:
            return log.leave(time, entry.name);
        case Entry::Type::leave_with_bytes:
            return log.leave(time, entry.name, trace::Attributes().add("bytes", entry.bytes));
        case Entry::Type::leave_with_request:
            return log.leave(time, entry.name, trace::Attributes().add("request", entry.request));
        case Entry::Type::instant:
            return entry.bytes < 0 ? log.instant(time, entry.name)
                                   : log.instant(time, entry.name, trace::Attributes().add("bytes", entry.bytes));
        case Entry::Type::send:
            return log.numbered(time, Kind::send, 0, detail_of(entry));
        case Entry::Type::recv:
        case Entry::Type::recv_in_doubt:
            return log.numbered(time, Kind::recv, 0, detail_of(entry));
        case Entry::Type::counter:
            return log.counter(time, entry.name, std::bit_cast<double>(entry.number));
        case Entry::Type::collective:
            trace::Detail detail = detail_of(entry);
            detail.lead = trace::distance(std::min(time_of(entry.begin), time), time);
            return log.numbered(time, Kind::collective, entry.name, detail, attributes_of_collective(entry));
    }
}

bool Journal::write_in_doubt(Lane& lane, const Entry& entry, Waiting waiting) {
    Entry numbered = entry;
    numbered.number = lane.in_doubt_.front()->number;
    if (numbered.number != trace::unnumbered) {
        write(lane, numbered);
    } else if (waiting == Waiting::some && raw_time() - clock_.time_of(entry.ticks) < longest_doubt) {
        return false;
    } else {
        lane.late_.push_back({.entry = entry, .completed = time_of(entry.ticks), .receive = lane.in_doubt_.front()});
    }
    lane.in_doubt_.pop_front();
    return true;
}

void Journal::write_late(Lane& lane) {
    std::erase_if(lane.late_, [&](const Lane::Late& late) {
        trace::Detail detail = detail_of(late.entry);
        detail.number = late.receive->number;
        if (detail.number == trace::unnumbered) {
            return false;
        }
        lane.last_time_ = std::max(lane.last_time_, late.completed);
        lane.log_->numbered(lane.last_time_, Kind::recv, 0, detail,
                            trace::Attributes().add("late_ns", lane.last_time_ - late.completed));
        return true;
    });
}

}  // namespace muster::record
