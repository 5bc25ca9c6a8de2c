#pragma once

#include <muster/array/shared_lists.hpp>
#include <muster/container/index.hpp>

namespace muster::array {

/// What the native files of one dataset have in common. Safe on several threads at once.
class DumpSet {
public:
    explicit DumpSet(const Context& context)
        : shelves_(context, std::make_shared<Store>(context)), kept_pages_(context) {}

    /// The one set of all that are opened with this very object, as the sources of a dataset are.
    [[nodiscard]] static std::shared_ptr<DumpSet> of(const Context& context);

    /// The first indexes keep some pages in memory, as far as the budget can spare it. All else goes to one store.
    void admit(container::Index& index);

    [[nodiscard]] const std::shared_ptr<Store>& store() const { return shelves_.store(); }

    SharedLists lists;

private:
    container::Shelves shelves_;
    std::mutex mutex_;
    Claim kept_pages_;
};

}  // namespace muster::array
