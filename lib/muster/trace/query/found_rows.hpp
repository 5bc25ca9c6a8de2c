#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/query/search.hpp>

#include <map>

namespace muster::trace {

/// The rows of a search that does not meet them in the order of its answer. They are kept within the budget.
template <class Row>
class FoundRows {
public:
    explicit FoundRows(const Context& context) : entries_(context), rows_(context) {}

    /// After the rank's other rows of this stretch.
    void add(Rank rank, const Row& row) {
        packed_.clear();
        std::apply([&](auto&... field) { (packed_.append(bytes_in(std::span(&field, 1))), ...); }, fields_of(row));
        if constexpr (has_attributes) {
            packed_.append(row.attributes);
        }
        const Store::Place place = rows_.append(packed_);
        entries_.add({.rank = rank, .stretch = stretch_, .offset = place.offset, .size = place.size});
        ++counts_[rank];
    }
    /// The rows that are added from now on come before all that have been.
    void begin_earlier_stretch() { --stretch_; }
    [[nodiscard]] std::uint64_t count_of(Rank rank) { return counts_[rank]; }

    /// Rank by rank, the last `most` rows of each. Call it once.
    void visit_last(std::uint64_t most, const std::function<void(const Row&)>& visit) {
        while (const Entry* const entry = entries_.next()) {
            if (counts_[entry->rank]-- <= most) {
                visit(read(*entry));
            }
        }
    }

private:
    static constexpr bool has_attributes = !std::is_same_v<Row, MessageRow>;

    struct Entry {
        Rank rank = 0;
        std::int32_t stretch = 0;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;

        bool operator<(const Entry& other) const {
            return std::tie(rank, stretch, offset) < std::tie(other.rank, other.stretch, other.offset);
        }
    };

    /// All but the attributes.
    static auto fields_of(auto& row) {
        if constexpr (std::is_same_v<Row, EventRow>) {
            return std::tie(row.time, row.location, row.kind, row.name, row.detail);
        } else if constexpr (std::is_same_v<Row, StateRow>) {
            return std::tie(row.start, row.end, row.location, row.depth, row.name);
        } else {
            return std::tie(row);
        }
    }

    Row read(const Entry& entry) {
        packed_.resize(entry.size);
        rows_.read(entry.offset, packed_);
        ByteView rest = packed_;
        const auto unpack = [&rest](ByteSpan into) {
            std::ranges::copy(rest.first(into.size()), into.begin());
            rest = rest.subspan(into.size());
        };
        Row row;
        std::apply([&](auto&... field) { (unpack(bytes_in(std::span(&field, 1))), ...); }, fields_of(row));
        if constexpr (has_attributes) {
            row.attributes.append(rest);
        }
        return row;
    }

    RecordSorter<Entry> entries_;
    Store rows_;
    std::map<Rank, std::uint64_t> counts_;
    std::int32_t stretch_ = 0;
    Bytes packed_;
};

}  // namespace muster::trace
