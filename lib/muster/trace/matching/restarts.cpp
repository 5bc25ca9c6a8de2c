#include <muster/trace/matching/restarts.hpp>

#include <muster/trace/matching/numbering.hpp>
#include <muster/trace/matching/series.hpp>

namespace muster::trace {
namespace {

class RunSeparator {
public:
    explicit RunSeparator(const Context& context) : channels_(context), starts_(context) {}

    void renumber(Rank rank, Kind kind, Detail& detail) {
        constexpr std::uint64_t run_size = 1'000'000'000'000;
        Numbers& numbers = channels_.at(channel_of(rank, kind, detail));
        if (detail.number == 0) {
            std::uint64_t& start = starts_.at(Series::of(rank, kind, detail), unnumbered);
            if (start == numbers.offset || numbers.highest - numbers.offset >= run_size) {
                numbers.offset = (numbers.highest / run_size + 1) * run_size;
            }
            start = numbers.offset;
        }
        detail.number += numbers.offset;
        numbers.highest = std::max(numbers.highest, detail.number);
    }

private:
    struct Numbers {
        std::uint64_t offset = 0;
        std::uint64_t highest = 0;
    };

    // A channel goes by the series of its sends, and a communicator's collectives by those of rank 0.
    static Series channel_of(Rank rank, Kind kind, const Detail& detail) {
        if (kind == Kind::recv) {
            return Series::of(detail.peer, Kind::send,
                              {.peer = rank, .tag = detail.tag, .communicator = detail.communicator});
        }
        return Series::of(kind == Kind::send ? rank : 0, kind, detail);
    }

    PagedMap<Series, Numbers> channels_;
    /// The offset under which each series has last used 0. To use it again is to begin a run.
    PagedMap<Series, std::uint64_t> starts_;
};

}  // namespace

StreamPointer separate_runs(const Context& context, StreamPointer stream) {
    return renumber(std::move(stream), Order::total,
                    [separator = std::make_shared<RunSeparator>(context)](Rank rank, Kind kind, Detail& detail) {
                        separator->renumber(rank, kind, detail);
                    });
}

}  // namespace muster::trace
