#include <muster/operations/verification.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/trace/attributes.hpp>

#include <bit>
#include <map>

namespace muster::operations {
namespace {

std::uint64_t hash_of(std::string_view text) { return container::checksum(as_bytes(text)); }

// A foreign format may turn the double 3.0 into the integer 3.
std::uint64_t value_of(const trace::Detail& detail) {
    const auto real = std::bit_cast<double>(detail.number);
    const bool is_whole = detail.variant == static_cast<std::uint8_t>(trace::CounterType::float64) &&
                          std::abs(real) < 0x1p63 && std::trunc(real) == real;
    return is_whole ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real)) : detail.number;
}

// Of each location's events in their order, whatever their ids and however they are sliced.
class EventDigest : public trace::Sink {
public:
    /// Unless it `is_exact`, it covers what `trace diff` compares.
    EventDigest(const trace::Definitions& definitions, bool is_exact) : is_exact_(is_exact) {
        for (const trace::Name& name : definitions.names) {
            names_.push_back(hash_of(name.text));
        }
        for (const trace::Communicator& communicator : definitions.communicators) {
            communicators_.push_back(hash_of(communicator.key));
        }
    }

    Commit prepare(trace::SlicePointer slice) override {
        auto hashes = std::make_shared<Buffer<std::uint64_t>>(slice->events.size());
        std::ranges::transform(slice->events, hashes->begin(),
                               [&](const trace::Event& event) { return hash(*slice, event); });
        return [this, slice, hashes] {
            for (const trace::Run& run : slice->runs) {
                std::uint64_t& digest = digests[run.location];
                for (std::uint32_t at = run.begin; at < run.end; ++at) {
                    digest = std::rotl(digest * 0x9E3779B97F4A7C15, 29) + (*hashes)[at];
                }
            }
        };
    }

    void finish() override {}

    std::map<trace::Location, std::uint64_t> digests;

private:
    [[nodiscard]] std::uint64_t hash(const trace::Slice& slice, const trace::Event& event) const {
        const trace::Detail& detail = slice.detail(event);
        const ByteView attributes = slice.attributes(event);
        const bool has_number = is_exact_ || event.kind() == trace::Kind::flow;
        const auto word = [](auto number) { return static_cast<std::uint64_t>(number); };
        const std::array<std::uint64_t, 8> words{
            word(event.time),
            names_[event.name],
            word(detail.peer) << 32U | static_cast<std::uint32_t>(detail.tag),
            word(detail.bytes),
            communicators_[detail.communicator] + word(event.kind()),
            has_number ? detail.number : (event.kind() == trace::Kind::counter ? value_of(detail) : 0),
            has_number ? detail.lead << 8U | detail.variant : 0,
            attributes.empty()
                ? 0
                : (is_exact_ ? container::checksum(attributes) : hash_of(trace::attributes_text(attributes)))};
        return container::checksum({reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words});
    }

    bool is_exact_;
    std::vector<std::uint64_t> names_;
    std::vector<std::uint64_t> communicators_;
};

class Verifier final : public EventDigest {
public:
    Verifier(const Context& context, const Format& format, const trace::Definitions& definitions, OutputFile& output)
        : EventDigest(definitions, format.name == "mtr"),
          context_(for_reading_back(context)),
          format_(&format),
          output_(&output) {}

    void finish() override {
        const trace::Trace written =
            formats::open_trace(context_, reopen(context_, *output_), {.from = std::string(format_->name)});
        EventDigest found(written.definitions(), format_->name == "mtr");
        pump(context_, *written.read(), found, written.event_count());
        if (const auto [ours, theirs] = std::ranges::mismatch(digests, found.digests); digests != found.digests) {
            throw_unverified(*output_, fmt::format("the events of rank {} differ",
                                                   (ours == digests.end() ? theirs : ours)->first.rank));
        }
    }

private:
    Context context_;
    const Format* format_;
    OutputFile* output_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_trace_verifier(const Context& context, const Format& format,
                                                   const trace::Definitions& definitions, OutputFile& output) {
    return std::make_unique<Verifier>(context, format, definitions, output);
}

}  // namespace muster::operations
