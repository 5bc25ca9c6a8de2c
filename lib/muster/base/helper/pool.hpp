#pragma once

#include <muster/base/helper/wire.hpp>
#include <muster/base/io/module.hpp>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace muster::helper {

struct Reply {
    /// The helper's own, or what became of it. A crash or an endless loop counts as damage.
    std::optional<Failure> failure;
    std::string answer;
};

/// Processes of one helper program, started when they are needed. They end with the pool, or else with our process.
/// Safe on several threads at once.
class Pool {
public:
    /// One input can corrupt a library's memory, and the next be blamed for it.
    enum class Blame : bool {
        at_once,
        /// A failure in a process that has answered before counts only if a new process repeats it.
        if_repeated,
    };

    Pool(const Module& program, Blame blame);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    /// Waits for a process if `most` are busy. The answer goes to `into`, which it must fill, unless that is empty.
    /// The process gets a copy of the descriptor `file`, unless that is -1. Throws if none can be started.
    [[nodiscard]] Reply exchange(std::string_view question, ByteSpan into, std::size_t most, int file = -1);

private:
    class Process;
    /// Null if the caller is to start one.
    [[nodiscard]] std::unique_ptr<Process> take(std::size_t most);
    void hand_back(std::unique_ptr<Process> process);
    [[nodiscard]] std::unique_ptr<Process> start();

    Module program_;
    Blame blame_;
    std::mutex mutex_;
    std::condition_variable returned_;
    /// Forks the others, and is the only one that is our child.
    std::shared_ptr<Process> launcher_;
    std::vector<std::unique_ptr<Process>> idle_;
    std::size_t busy_ = 0;
};

}  // namespace muster::helper
