#pragma once

#include <muster/base/buffer.hpp>
#include <muster/formats/bp/protocol.hpp>

#include <condition_variable>
#include <memory>
#include <mutex>

namespace muster::formats::bp {

/// Processes of read-bp, shared by all the sets of a command. Each loads a set's metadata for itself, so a second one
/// is started only to decode blocks. Whatever becomes of one is thrown as an `Error`. Safe on several threads at once.
class Readers {
public:
    /// The processes may take about `memory` bytes together, or what one of them needs.
    explicit Readers(std::uint64_t memory);
    Readers(const Readers&) = delete;
    Readers& operator=(const Readers&) = delete;
    ~Readers();

    template <class Answer>
    [[nodiscard]] Answer ask(const protocol::Request& request) {
        return protocol::decoded<Answer>(exchange(request, {}));
    }
    void decode(const protocol::Request& request, ByteSpan into) { static_cast<void>(exchange(request, into)); }

private:
    class Process;
    [[nodiscard]] std::string exchange(const protocol::Request& request, ByteSpan into);

    std::uint64_t memory_;
    std::mutex mutex_;
    std::condition_variable returned_;
    std::vector<std::unique_ptr<Process>> idle_;
    std::size_t busy_ = 0;
};

}  // namespace muster::formats::bp
