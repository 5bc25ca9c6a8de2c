#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/formats/trace/mpe/rlog/file_builder.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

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
        std::uint64_t turn;
        trace::Time time;
        double seconds;
        std::int32_t length;
        trace::Kind kind;

        bool operator<(const Half& other) const {
            return key == other.key ? turn < other.turn : mpe::sorts_before(key, other.key);
        }
    };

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
