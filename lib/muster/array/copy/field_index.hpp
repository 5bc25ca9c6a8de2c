#pragma once

#include <muster/array/partition.hpp>
#include <muster/array/select/joined_field.hpp>
#include <muster/base/memory/ledger.hpp>

#include <list>
#include <mutex>

namespace muster::array {

/// A global variable at one step, with its chunks arranged so that those which meet a box are found without looking
/// at the others.
class FieldIndex {
public:
    FieldIndex(JoinedField field, RecentPartitions& partitions);

    [[nodiscard]] const Coords& shape() const { return outline_.shape; }
    /// The field without the chunks that lie outside `box`.
    [[nodiscard]] JoinedField around(const Box& box) const;
    /// Whether the fields are cut alike: they differ at most in their types, and in their `Holding`s' numbers.
    [[nodiscard]] bool is_cut_as(const JoinedField& field) const;
    /// Roughly.
    [[nodiscard]] std::uint64_t size_in_bytes() const;

private:
    /// Without contributions and holes.
    JoinedField outline_;
    std::vector<Contribution> contributions_;
    /// The boxes of the contributions, and then the stated holes.
    std::shared_ptr<const Partition> partition_;
};

/// The indexes that were used last. Safe on several threads at once.
class FieldIndexCache {
public:
    explicit FieldIndexCache(const Context& context) : claim_(context) {}

    /// Calls `make` unless the index is there.
    [[nodiscard]] std::shared_ptr<const FieldIndex> get(std::size_t variable, Step step,
                                                        const std::function<FieldIndex()>& make);

private:
    using Key = std::pair<std::size_t, Step>;
    using Entries = std::list<std::pair<Key, std::shared_ptr<const FieldIndex>>>;

    Claim claim_;
    std::mutex mutex_;
    std::uint64_t held_ = 0;
    Entries by_age_;
    std::map<Key, Entries::iterator> by_key_;
};

}  // namespace muster::array
