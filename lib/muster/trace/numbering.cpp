#include <muster/trace/numbering.hpp>

#include <muster/trace/sequencer.hpp>

namespace muster::trace {
namespace {

class Numbering : public Stream {
public:
    explicit Numbering(StreamPointer inner) : inner_(std::move(inner)) {}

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
                Detail& detail = slice->details[event.detail_number() - 1];
                sequencers_[slice->runs[at.run].location.rank].number(event.kind(), detail);
            }
        }
        return ready(std::move(slice));
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return inner_->slice_bytes(); }

private:
    StreamPointer inner_;
    std::unordered_map<Rank, Sequencer> sequencers_;
};

}  // namespace

StreamPointer number_in_order(StreamPointer stream) { return std::make_unique<Numbering>(std::move(stream)); }

}  // namespace muster::trace
