#pragma once

#include <muster/base/io/input_list.hpp>
#include <muster/mpi/group.hpp>

namespace muster::mpi {

/// The same list on every process, as the root makes it. Throws if there is a pipe in it.
[[nodiscard]] std::vector<Input> list_for_all(Group& group, std::span<const std::string> arguments,
                                              const std::string& output);

/// Shares files out by size. All calls are collective.
class Dealer {
public:
    /// With `local`, each process lists what it sees, and a name only has to exist for one of them.
    Dealer(Group& group, std::span<const std::string> arguments, const std::string& output, bool local);

    /// This process's files. On the root, `together` has sets of files' names; each set goes to one process. It must be
    /// empty for local files.
    [[nodiscard]] std::vector<Input> deal(const std::vector<std::vector<std::string>>& together = {});

private:
    struct File {
        std::uint64_t size = 0;
        /// The processes that may read it, each with its place in that one's list. Empty: all.
        std::vector<std::pair<int, std::size_t>> viewers;
    };

    void list_locally(std::span<const std::string> arguments, const std::string& output);
    [[nodiscard]] std::vector<int> choose_owners(const std::vector<std::vector<std::string>>& together) const;

    Group* group_;
    bool local_;
    /// What this process has listed.
    std::vector<Input> seen_;
    /// On the root.
    std::vector<File> files_;
};

}  // namespace muster::mpi
