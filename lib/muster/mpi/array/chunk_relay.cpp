#include <muster/mpi/array/chunk_relay.hpp>

#include <muster/base/fail.hpp>

namespace muster::mpi {
namespace {

constexpr int chunks_tag = Group::first_free_tag;
constexpr int alarm_tag = Group::first_free_tag + 1;
// MPI may keep the start of each on the receiver's side, where the budget does not see it.
constexpr std::size_t messages_in_window = 16;

// Another process has failed. It has the error, and `Group::check` will bring that.
struct Alarm : std::exception {};

}  // namespace

ChunkRelay::ChunkRelay(Group& group, SharedOutput& output)
    : group_(&group),
      output_(&output),
      window_(2 * batch_bytes(within_task(group.context()), {.least = 1U << 12U, .best = 1U << 25U})),
      claim_(group.context()),
      chunks_(group.communicator(), chunks_tag),
      alarms_(group.communicator(), alarm_tag) {}

void ChunkRelay::run(Group& group, SharedOutput& output, const std::function<void(Relay&)>& work) {
    ChunkRelay relay(group, output);
    try {
        work(relay);
    } catch (const Alarm&) {
        relay.close();
        group.check();
        throw;
    } catch (...) {
        if (relay.is_open_) {
            relay.raise_alarm();
            relay.close();
        }
        throw;
    }
}

Bytes ChunkRelay::begin(Bytes bytes) {
    bytes = group_->broadcast(std::move(bytes));
    is_open_ = true;
    update_claim();
    return bytes;
}

void ChunkRelay::send(int receiver, std::uint64_t label, ByteView chunk, bool has_sequel) {
    const std::uint64_t full = window_ / messages_in_window;
    const std::uint64_t size = 2 * max_varint_size + chunk.size();
    if (!outgoing_.empty() && outgoing_.size() + size > full) {
        post(receiver);
    }
    if (outgoing_.empty()) {
        outgoing_.reserve(has_sequel ? std::max(size, full) : size);
    }
    put_varint(outgoing_, label);
    put_blob(outgoing_, chunk);
    update_claim();
    if (!has_sequel || outgoing_.size() >= full) {
        post(receiver);
    }
}

void ChunkRelay::post(int receiver) {
    wait_until([&] {
        poll();
        return posted_.empty() || (posted_.size() < messages_in_window && posted_bytes_ + outgoing_.size() <= window_);
    });
    posted_bytes_ += posted_.emplace_back(outgoing_.size());
    group_->bytes_sent += outgoing_.size();
    chunks_.post(receiver, std::exchange(outgoing_, {}));
}

ByteView ChunkRelay::receive(int sender, std::uint64_t label) {
    if (unread_.at_end()) {
        incoming_ = {};
        std::optional<Bytes> message;
        wait_until([&] {
            poll();
            message = try_receive(group_->communicator(), sender, chunks_tag);
            return message.has_value();
        });
        incoming_ = std::move(*message);
        unread_ = ByteReader(incoming_);
        update_claim();
    }
    if (unread_.varint() != label) {
        fail(Fault::conflict, "process {} has cut the work differently, so its inputs or options differ", sender);
    }
    return unread_.blob();
}

void ChunkRelay::attend() {
    // Tasks may take less time than a call of MPI.
    constexpr std::chrono::microseconds interval(500);
    if (const auto now = std::chrono::steady_clock::now(); now - polled_ >= interval) {
        polled_ = now;
        poll();
    }
}

void ChunkRelay::end(Bytes own, const std::function<void(ByteView)>& visit) {
    close();
    group_->gather(std::move(own), [&](int sender, ByteView bytes) {
        if (sender != 0) {
            visit(bytes);
        }
    });
}

void ChunkRelay::poll() {
    for (const std::size_t left = chunks_.pending(); posted_.size() > left; posted_.pop_front()) {
        posted_bytes_ -= posted_.front();
    }
    if (sender_waiting(group_->communicator(), alarm_tag)) {
        throw Alarm();
    }
}

// The window is claimed before it fills, or the caches would take its room. A chunk may be larger.
void ChunkRelay::update_claim() { claim_.hold(std::max(window_, posted_bytes_ + outgoing_.size() + incoming_.size())); }

void ChunkRelay::raise_alarm() {
    if (sender_waiting(group_->communicator(), alarm_tag)) {
        return;
    }
    for (int receiver = 0; receiver < processes(); ++receiver) {
        if (receiver != process()) {
            alarms_.post(receiver, {});
        }
    }
}

// Whatever still comes is of no use, but its sender cannot go on until it has been received.
void ChunkRelay::close() {
    is_open_ = false;
    const auto discard = [this] {
        for (const int tag : {chunks_tag, alarm_tag}) {
            while (const std::optional<int> sender = sender_waiting(group_->communicator(), tag)) {
                static_cast<void>(mpi::receive(group_->communicator(), *sender, tag));
            }
        }
    };
    wait_until([&] {
        discard();
        return chunks_.pending() + alarms_.pending() == 0;
    });
    MPI_Request barrier = MPI_REQUEST_NULL;
    {
        const auto lock = lock_mpi();
        MPI_Ibarrier(group_->communicator(), &barrier);
    }
    wait_until([&] {
        discard();
        return has_completed(barrier);
    });
}

}  // namespace muster::mpi
