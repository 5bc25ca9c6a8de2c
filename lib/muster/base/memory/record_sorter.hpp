#pragma once

#include <muster/base/memory/store.hpp>

#include <algorithm>

namespace muster {

/// Sorts any number of plain records within the budget, through a `Store`. Add all, and then take them in order.
/// Those that `Less` does not tell apart come in any order.
template <class Record, class Less = std::less<>>
class RecordSorter {
public:
    explicit RecordSorter(const Context& context, Less less = {})
        : less_(std::move(less)), claim_(context), store_(std::make_unique<Store>(context)) {}

    void add(const Record& record) {
        if (unsorted_.size() == unsorted_.capacity()) [[unlikely]] {
            make_room();
        }
        unsorted_.push_back(record);
        ++size_;
    }
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Null at the end. The record lasts until the next call.
    [[nodiscard]] const Record* next() {
        if (!std::exchange(is_merging_, true)) {
            begin_merge();
        } else if (!heap_.empty()) {
            std::ranges::pop_heap(heap_, is_later());
            if (Run& run = *heap_.back(); ++run.at < run.records.size() || refill(run)) {
                std::ranges::push_heap(heap_, is_later());
            } else {
                heap_.pop_back();
            }
        }
        return heap_.empty() ? nullptr : &heap_.front()->records[heap_.front()->at];
    }

private:
    struct Run {
        /// What is still in the store.
        Store::Place rest;
        Buffer<Record> records;
        std::size_t at = 0;
    };

    static constexpr std::size_t least_run = (1U << 16U) / sizeof(Record) + 1;

    [[nodiscard]] auto is_later() const {
        return [this](const Run* a, const Run* b) { return less_(b->records[b->at], a->records[a->at]); };
    }

    // While the buffer doubles, there are three times its bytes. Longer runs would be no quicker.
    void make_room() {
        const std::uint64_t bytes = std::max(unsorted_.capacity(), least_run) * sizeof(Record);
        if (unsorted_.empty() || 3 * bytes <= claim_.spare_room()) {
            unsorted_.reserve(std::max(2 * unsorted_.size(), least_run));
            claim_.hold(unsorted_.capacity() * sizeof(Record));
        } else {
            store_run();
        }
    }

    void store_run() {
        std::sort(unsorted_.begin(), unsorted_.end(), less_);
        runs_.push_back({.rest = store_->append(bytes_in(unsorted_))});
        unsorted_.clear();
    }

    void begin_merge() {
        if (runs_.empty()) {
            std::sort(unsorted_.begin(), unsorted_.end(), less_);
            runs_.push_back({.records = std::move(unsorted_)});
        } else {
            store_run();
            unsorted_ = {};
            at_a_time_ = claim_.hold_some(runs_.size() * sizeof(Record), 16, least_run);
        }
        for (Run& run : runs_) {
            if (!run.records.empty() || refill(run)) {
                heap_.push_back(&run);
            }
        }
        std::ranges::make_heap(heap_, is_later());
    }

    bool refill(Run& run) {
        run.records.resize(std::min(at_a_time_, run.rest.size / sizeof(Record)));
        const ByteSpan bytes = bytes_in(run.records);
        store_->read(run.rest.offset, bytes);
        run.rest = {.offset = run.rest.offset + bytes.size(), .size = run.rest.size - bytes.size()};
        run.at = 0;
        return !bytes.empty();
    }

    Less less_;
    Claim claim_;
    std::unique_ptr<Store> store_;
    Buffer<Record> unsorted_;
    std::uint64_t size_ = 0;
    bool is_merging_ = false;
    std::vector<Run> runs_;
    std::vector<Run*> heap_;
    std::uint64_t at_a_time_ = 0;
};

}  // namespace muster
