#pragma once

#include <muster/base/memory/record_sorter.hpp>

#include <optional>
#include <unordered_map>

namespace muster {

/// A sum for each of any number of keys, within the budget. `Sum` is plain, starts as nothing, and has `include`.
/// Add to them, and then take them in the order of the keys.
template <class Sum>
class Sums {
public:
    struct Entry {
        std::uint64_t key = 0;
        Sum sum;
    };

    explicit Sums(const Context& context) : claim_(context), parts_(context) {}

    /// A part of the key's sum, to add to. It lasts until the next call.
    [[nodiscard]] Sum& operator[](std::uint64_t key) {
        if (!claim_.keeps((recent_.size() + 1) * entry_bytes)) [[unlikely]] {
            spill();
        }
        return recent_[key];
    }

    [[nodiscard]] std::optional<Entry> next() {
        if (!std::exchange(is_reading_, true)) {
            spill();
            recent_ = decltype(recent_)();
            claim_.hold(0);
            ahead_ = parts_.next();
        }
        std::optional<Entry> entry = ahead_ == nullptr ? std::nullopt : std::optional(*ahead_);
        while (entry && (ahead_ = parts_.next()) != nullptr && ahead_->key == entry->key) {
            entry->sum.include(ahead_->sum);
        }
        return entry;
    }

private:
    struct ByKey {
        bool operator()(const Entry& a, const Entry& b) const { return a.key < b.key; }
    };

    static constexpr std::size_t entry_bytes = sizeof(Entry) + 40;

    void spill() {
        for (const auto& [key, sum] : recent_) {
            parts_.add({key, sum});
        }
        recent_.clear();
    }

    Claim claim_;
    std::unordered_map<std::uint64_t, Sum> recent_;
    RecordSorter<Entry, ByKey> parts_;
    bool is_reading_ = false;
    const Entry* ahead_ = nullptr;
};

}  // namespace muster
