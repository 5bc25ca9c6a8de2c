#include <muster/trace/matching/numbering.hpp>

#include <muster/base/memory/quota.hpp>
#include <muster/trace/matching/sequencer.hpp>

namespace muster::trace {
namespace {

class Numbering : public Stream {
public:
    Numbering(StreamPointer inner, std::function<void(Rank, Kind, Detail&)> change)
        : inner_(std::move(inner)), change_(std::move(change)) {}

    SliceTask next() override {
        const SliceTask task = inner_->next();
        if (!task) {
            return nullptr;
        }
        SlicePointer slice = task();
        // A rank's threads share its counts, so run by run would not do.
        for (const Position at : time_order(*slice)) {
            const Event& event = slice->events[at.event];
            if (is_communication(event.kind()) && event.detail_number() != 0) {
                change_(slice->runs[at.run].location.rank, event.kind(), slice->details[event.detail_number() - 1]);
            }
        }
        return ready(std::move(slice));
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return inner_->slice_bytes(); }

private:
    StreamPointer inner_;
    std::function<void(Rank, Kind, Detail&)> change_;
};

}  // namespace

StreamPointer renumber(StreamPointer stream, std::function<void(Rank, Kind, Detail&)> change) {
    return std::make_unique<Numbering>(std::move(stream), std::move(change));
}

StreamPointer number_in_order(const Context& context, StreamPointer stream) {
    struct Counts {
        Quota quota;
        std::unordered_map<Rank, Sequencer> sequencers;
        std::uint64_t channels = 0;
    };
    auto counts =
        std::make_shared<Counts>(Counts{{context, "ends of channels whose messages have to be numbered", 128}});
    return renumber(std::move(stream), [counts](Rank rank, Kind kind, Detail& detail) {
        Sequencer& sequencer = counts->sequencers[rank];
        const std::size_t before = sequencer.channels();
        sequencer.number(kind, detail);
        if (sequencer.channels() > before) {
            counts->quota.require(++counts->channels);
        }
    });
}

}  // namespace muster::trace
