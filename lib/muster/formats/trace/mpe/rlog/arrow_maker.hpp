#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/formats/trace/mpe/rlog/file_builder.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <bit>

namespace muster::formats::rlog {

/// Joins sends and receives into arrows. Each takes its turn when its later half comes, so they ascend by end.
class ArrowMaker {
public:
    ArrowMaker(const Context& context, const trace::Definitions& definitions, FileBuilder& file, Omissions& omissions)
        : context_(&context),
          definitions_(&definitions),
          file_(&file),
          omissions_(&omissions),
          claim_(context),
          aside_(context) {}

    /// In the total order.
    void add(const Occurrence& message);
    /// Adds the arrows that are still due, and tells of the halves that have no partner.
    void finish();

private:
    struct Half {
        trace::MessageKey key;
        /// Twice its place among all halves, plus 1 for a receive.
        std::uint64_t turn;
        trace::Time time;
        std::int32_t length;

        [[nodiscard]] bool sends() const { return turn % 2 == 0; }
        /// Any order will do that brings the halves of a key together. Whole words are the quickest to compare.
        [[gnu::always_inline]] bool operator<(const Half& other) const {
            const auto mine = std::bit_cast<std::array<std::uint64_t, 3>>(key);
            const auto its = std::bit_cast<std::array<std::uint64_t, 3>>(other.key);
            return mine[0] != its[0]   ? mine[0] < its[0]
                   : mine[1] != its[1] ? mine[1] < its[1]
                   : mine[2] != its[2] ? mine[2] < its[2]
                                       : turn < other.turn;
        }
    };
    static_assert(std::has_unique_object_representations_v<trace::MessageKey>);

    [[nodiscard]] Arrow join(const Half& earlier, const Half& later);
    void join_those_put_aside();
    void count_lone(const Half& half);

    const Context* context_;
    const trace::Definitions* definitions_;
    FileBuilder* file_;
    Omissions* omissions_;
    std::uint64_t turns_ = 0;
    /// Of those that wait.
    Claim claim_;
    std::unordered_map<trace::MessageKey, Half, trace::MessageKeyHash> waiting_;
    /// Once too many wait, this gets them and all later ones.
    RecordSorter<Half> aside_;
    std::uint64_t lone_ = 0;
    std::pair<trace::Time, trace::Rank> first_lone_{trace::latest_time, trace::max_rank};
};

}  // namespace muster::formats::rlog
