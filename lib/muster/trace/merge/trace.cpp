#include <muster/trace/merge/parts.hpp>

namespace muster::trace {
namespace {

class OwningStream final : public Stream {
public:
    OwningStream(std::shared_ptr<const Parts> parts, const Window& window)
        : parts_(std::move(parts)), stream_(parts_->read(window)) {}

    SliceTask next() override { return stream_->next(); }
    [[nodiscard]] std::size_t slice_bytes() const override { return stream_->slice_bytes(); }

private:
    std::shared_ptr<const Parts> parts_;
    StreamPointer stream_;
};

}  // namespace

Trace merge_parts(const Context& context, const SurveyParts& survey) {
    return Trace(std::make_shared<Parts>(context, survey));
}

const Context& Trace::context() const { return parts_->context(); }

const Definitions& Trace::definitions() const { return parts_->definitions(); }

const std::optional<Summary>& Trace::summary() const { return parts_->summary(); }

std::uint64_t Trace::event_count() const { return summary() ? summary()->total().events : 0; }

const std::string& Trace::format() const { return parts_->format(); }

bool Trace::is_seekable() const { return parts_->is_seekable(); }

StreamPointer Trace::read(const Window& window) const { return std::make_unique<OwningStream>(parts_, window); }

}  // namespace muster::trace
