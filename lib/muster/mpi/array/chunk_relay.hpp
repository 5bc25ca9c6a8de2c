#pragma once

#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/gridded/write/relay.hpp>
#include <muster/mpi/shared_output.hpp>

#include <chrono>

namespace muster::mpi {

/// Sends chunks straight to their writers. There are no rounds, so processes that write different files never wait for
/// each other. One that fails raises an alarm with all the others instead.
class ChunkRelay final : public formats::gridded::Relay {
public:
    /// Runs `work`, which gets a relay. Collective, and inside `Group::together`.
    static void run(Group& group, SharedOutput& output, const std::function<void(Relay&)>& work);

    [[nodiscard]] int process() const override { return group_->rank(); }
    [[nodiscard]] int processes() const override { return group_->size(); }
    [[nodiscard]] std::uint64_t window() const override { return window_; }
    [[nodiscard]] bool shares_folder() override { return output_->is_in_reach_of_all(); }

    [[nodiscard]] Bytes begin(Bytes bytes) override;
    void send(int receiver, std::uint64_t label, ByteView chunk, bool has_sequel) override;
    [[nodiscard]] ByteView receive(int sender, std::uint64_t label) override;
    void attend() override;
    void end(Bytes own, const std::function<void(ByteView)>& visit) override;

private:
    ChunkRelay(Group& group, SharedOutput& output);

    void post(int receiver);
    /// Forgets the messages that have arrived, and stops if there is an alarm.
    void poll();
    void update_claim();
    void raise_alarm();
    /// Returns when no process has a message on its way.
    void close();

    Group* group_;
    SharedOutput* output_;
    std::uint64_t window_;
    Claim claim_;
    bool is_open_ = false;
    std::chrono::steady_clock::time_point polled_;
    Outbox chunks_;
    Outbox alarms_;
    /// The sizes of the messages on their way, and their sum.
    std::deque<std::uint64_t> posted_;
    std::uint64_t posted_bytes_ = 0;
    Bytes outgoing_;
    Bytes incoming_;
    ByteReader unread_;
};

}  // namespace muster::mpi
