#pragma once

#include <muster/base/bytes.hpp>
#include <muster/mpi/transport.hpp>

#include <set>
#include <vector>

namespace muster::mpi {

/// The processes that do one job together, on a communicator of their own. All of them make the same collective
/// calls, inside `together`. Each such call first asks whether any process has failed, and if so throws that
/// process's error everywhere; so an error never leaves the others waiting.
class Group {
public:
    enum Tag : std::uint8_t { collective_tag, first_free_tag };

    /// Notes and losses given to `context()` on any process reach the callbacks of `context` on the root, once each.
    Group(MPI_Comm communicator, const Context& context);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();

    [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool is_root() const { return rank_ == 0; }
    /// The same threads and memory on every process.
    [[nodiscard]] const Context& context() const { return context_; }

    /// Runs `work`. If that throws on any process, all throw the error of the lowest.
    void together(const std::function<void()>& work);

    /// Does nothing else than ask whether any process has failed.
    void check();
    template <class T>
    [[nodiscard]] std::vector<T> all_gather(const T& own) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> all(size_);
        check();
        complete([&](MPI_Request& request) {
            MPI_Iallgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, communicator_, &request);
        });
        return all;
    }
    /// The root's bytes.
    [[nodiscard]] Bytes broadcast(Bytes bytes);
    /// On the root, visits each process's bytes in order, holding one at a time.
    void gather(Bytes own, const std::function<void(int, ByteView)>& visit);
    /// Every process's bytes.
    [[nodiscard]] std::vector<Bytes> share(Bytes own);
    /// Takes bytes for each process, and returns those from each.
    [[nodiscard]] std::vector<Bytes> exchange(std::vector<Bytes> outgoing);
    /// Hands the notes and losses so far to the root.
    void report();

    /// For those who send by themselves, too.
    std::uint64_t bytes_sent = 0;

private:
    void agree(const std::optional<Error>& own);
    [[nodiscard]] Bytes broadcast_from(int root, Bytes bytes);

    MPI_Comm communicator_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 0;
    const Context* outer_;
    Context context_;
    std::optional<Error> failure_;
    Bytes remarks_;
    std::set<std::string> reported_;
};

}  // namespace muster::mpi
