#pragma once

#include <muster/base/memory/record_packing.hpp>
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
        if (taken_ == size_) {
            return nullptr;
        }
        if (taken_++ == 0) {
            begin_merge();
        } else if (!runs_.empty()) {
            advance(runs_[winner_]);
            replay();
        }
        return runs_.empty() ? &unsorted_[taken_ - 1] : &runs_[winner_].head;
    }

private:
    using Packing = RecordPacking<Record>;

    struct Run {
        /// Its lowest record that has not been passed, unless none is `left`.
        Record head;
        std::uint64_t left = 0;
        /// The packed records that follow the head.
        Store::Place rest;
        /// The start of the rest lies here, from `at` on.
        Bytes buffer;
        std::size_t at = 0;
    };

    static constexpr std::size_t least_run = (1U << 16U) / sizeof(Record) + 1;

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
        const std::uint64_t start = store_->size();
        Bytes packed(2 * least_run * Packing::most_bytes);
        for (std::size_t i = 1; i < unsorted_.size();) {
            std::size_t size = 0;
            for (; i < unsorted_.size() && size + Packing::most_bytes <= packed.size(); ++i) {
                size += Packing::pack(unsorted_[i - 1], unsorted_[i], &packed[size]);
            }
            store_->append(ByteView(packed).first(size));
        }
        runs_.push_back({.head = unsorted_[0], .left = unsorted_.size(), .rest = {start, store_->size() - start}});
        unsorted_.clear();
    }

    void begin_merge() {
        if (runs_.empty()) {
            std::sort(unsorted_.begin(), unsorted_.end(), less_);
            return;
        }
        store_run();
        unsorted_ = {};
        buffer_size_ =
            Packing::most_bytes * claim_.hold_some(runs_.size() * Packing::most_bytes, 16, least_run / 2 + 1);
        losers_.resize(runs_.size());
        winner_ = play(1);
    }

    void advance(Run& run) {
        if (--run.left == 0) {
            return;
        }
        if (run.at + Packing::most_bytes > run.buffer.size()) [[unlikely]] {
            run.buffer.resize(buffer_size_);
            store_->read(run.rest.offset, ByteSpan(run.buffer).first(std::min(buffer_size_, run.rest.size)));
            run.at = 0;
        }
        const std::size_t size = Packing::unpack(&run.buffer[run.at], run.head);
        run.at += size;
        run.rest = {.offset = run.rest.offset + size, .size = run.rest.size - size};
    }

    [[nodiscard]] bool beats(std::size_t a, std::size_t b) const {
        return runs_[a].left != 0 && (runs_[b].left == 0 || less_(runs_[a].head, runs_[b].head));
    }

    // Plays all matches from `node` down, and returns their winner.
    std::size_t play(std::size_t node) {
        if (node >= runs_.size()) {
            return node - runs_.size();
        }
        const std::size_t a = play(2 * node);
        const std::size_t b = play(2 * node + 1);
        losers_[node] = beats(a, b) ? b : a;
        return a ^ b ^ losers_[node];
    }

    // Plays the winner's matches again. Their outcomes cannot be predicted, so the swap is made without a branch.
    void replay() {
        std::size_t winner = winner_;
        for (std::size_t node = (runs_.size() + winner) / 2; node > 0; node /= 2) {
            const std::size_t swap = (winner ^ losers_[node]) * static_cast<std::size_t>(beats(losers_[node], winner));
            losers_[node] ^= swap;
            winner ^= swap;
        }
        winner_ = winner;
    }

    Less less_;
    Claim claim_;
    std::unique_ptr<Store> store_;
    Buffer<Record> unsorted_;
    std::uint64_t size_ = 0;
    std::uint64_t taken_ = 0;
    std::vector<Run> runs_;
    std::uint64_t buffer_size_ = 0;
    /// A tournament of the runs' heads. Node n has the loser of a match between the winners of nodes 2n and 2n + 1,
    /// and the runs themselves follow the last node.
    std::vector<std::size_t> losers_;
    std::size_t winner_ = 0;
};

}  // namespace muster
