#include <muster/trace/matching/numbering.hpp>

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

StreamPointer number_in_order(StreamPointer stream) {
    auto sequencers = std::make_shared<std::unordered_map<Rank, Sequencer>>();
    return renumber(std::move(stream),
                    [sequencers](Rank rank, Kind kind, Detail& detail) { (*sequencers)[rank].number(kind, detail); });
}

}  // namespace muster::trace
