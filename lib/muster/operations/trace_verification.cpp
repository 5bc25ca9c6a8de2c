#include <muster/operations/verification.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/formats/trace/capacity.hpp>
#include <muster/trace/attributes.hpp>

#include <bit>
#include <map>

#include <fmt/ranges.h>

namespace muster::operations {
namespace {

std::uint64_t hash_of_text(std::string_view text) { return container::checksum(as_bytes(text)); }

// A foreign format may turn the double 3.0 into the integer 3.
std::uint64_t value_of(const trace::Detail& detail) {
    const auto real = std::bit_cast<double>(detail.number);
    const bool is_whole = detail.variant == static_cast<std::uint8_t>(trace::CounterType::float64) &&
                          std::abs(real) < 0x1p63 && std::trunc(real) == real;
    return is_whole ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real)) : detail.number;
}

std::uint64_t hash_of(const auto& words) {
    return container::checksum({reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words});
}

// What `trace diff` does not compare. A foreign format may change these and still have the same events.
enum class Aspect : std::uint8_t { category, number, lead, operation, counter_type, attribute_types };
constexpr std::array<std::string_view, 6> aspect_texts{
    "categories of events",      "numbers of messages and collectives",
    "beginnings of collectives", "operations of collectives",
    "types of counters",         "types of attributes"};
using AspectSums = std::array<std::uint64_t, aspect_texts.size()>;

// Of each location's events in their order, whatever their ids and however they are sliced.
class EventDigest : public trace::Sink {
public:
    /// If it `is_exact`, `digests` cover all of each event. Otherwise each `Aspect` has its own sum.
    EventDigest(const trace::Definitions& definitions, bool is_exact) : is_exact_(is_exact) {
        for (const trace::Name& name : definitions.names) {
            categories_.push_back(name.category.empty() ? 0 : hash_of_text(name.category));
            names_.push_back(hash_of_text(name.text) + (is_exact ? 3 * categories_.back() : 0));
        }
        for (const trace::Communicator& communicator : definitions.communicators) {
            communicators_.push_back(hash_of_text(communicator.key));
        }
    }

    Commit prepare(trace::SlicePointer slice) override {
        auto hashes = std::make_shared<Buffer<std::uint64_t>>(slice->events.size());
        AspectSums sums{};
        for (std::size_t at = 0; at < hashes->size(); ++at) {
            (*hashes)[at] = hash(*slice, slice->events[at]);
            if (!is_exact_) {
                add_aspects(sums, *slice, slice->events[at], (*hashes)[at]);
            }
        }
        return [this, slice, hashes, sums] {
            for (const trace::Run& run : slice->runs) {
                std::uint64_t& digest = digests[run.location];
                for (std::uint32_t at = run.begin; at < run.end; ++at) {
                    digest = std::rotl(digest * 0x9E3779B97F4A7C15, 29) + (*hashes)[at];
                }
            }
            std::ranges::transform(aspects, sums, aspects.begin(), std::plus());
        };
    }
    void finish() override {}

    std::map<trace::Location, std::uint64_t> digests;
    AspectSums aspects{};

private:
    [[nodiscard]] std::uint64_t hash(const trace::Slice& slice, const trace::Event& event) const {
        const trace::Detail& detail = slice.detail(event);
        const ByteView attributes = slice.attributes(event);
        const bool has_number = is_exact_ || event.kind() == trace::Kind::flow;
        const auto word = [](auto number) { return static_cast<std::uint64_t>(number); };
        return hash_of(std::array<std::uint64_t, 8>{
            word(event.time), names_[event.name], word(detail.peer) << 32U | static_cast<std::uint32_t>(detail.tag),
            word(detail.bytes), communicators_[detail.communicator] + word(event.kind()),
            has_number ? detail.number : (event.kind() == trace::Kind::counter ? value_of(detail) : 0),
            has_number ? detail.lead << 8U | detail.variant : 0,
            attributes.empty()
                ? 0
                : (is_exact_ ? container::checksum(attributes) : hash_of_text(trace::attributes_text(attributes)))});
    }

    void add_aspects(AspectSums& sums, const trace::Slice& slice, const trace::Event& event,
                     std::uint64_t event_hash) const {
        const auto add = [&](Aspect aspect, std::uint64_t value) {
            if (value != 0) {
                sums[static_cast<std::size_t>(aspect)] += hash_of(std::array{event_hash, value});
            }
        };
        const trace::Detail& detail = slice.detail(event);
        add(Aspect::category, categories_[event.name]);
        add(Aspect::number, is_communication(event.kind()) ? detail.number : 0);
        add(Aspect::lead, detail.lead);
        add(Aspect::operation, event.kind() == trace::Kind::collective ? detail.variant : 0);
        add(Aspect::counter_type, event.kind() == trace::Kind::counter ? detail.variant : 0);
        add(Aspect::attribute_types, detail.attributes_size == 0 ? 0 : container::checksum(slice.attributes(event)));
    }

    bool is_exact_;
    std::vector<std::uint64_t> names_;
    std::vector<std::uint64_t> categories_;
    std::vector<std::uint64_t> communicators_;
};

class Verifier final : public trace::Sink {
public:
    Verifier(const Context& context, const Format& format, const trace::Definitions& definitions, OutputFile& output)
        : context_(&context),
          format_(&format),
          definitions_(&definitions),
          output_(&output),
          given_(definitions, capacity_of(format).is_exact),
          use_(definitions, capacity_of(format)) {}

    Commit prepare(trace::SlicePointer slice) override {
        return [this, slice, digest = given_.prepare(slice)] {
            digest();
            use_.add(*slice);
        };
    }

    void finish() override {
        const Context quiet = for_reading_back(*context_);
        const trace::Trace written =
            formats::open_trace(quiet, reopen(quiet, *output_), {.from = std::string(format_->name)});
        EventDigest found(written.definitions(), capacity_of(*format_).is_exact);
        pump(quiet, *written.read(), found, written.event_count());
        if (const auto [ours, theirs] = std::ranges::mismatch(given_.digests, found.digests);
            given_.digests != found.digests) {
            throw_unverified(*output_, fmt::format("the events of rank {} differ",
                                                   (ours == given_.digests.end() ? theirs : ours)->first.rank));
        }
        tell_of_differences(written.definitions(), found.aspects);
    }

private:
    // The sink has named what its format is known not to hold.
    void tell_of_differences(const trace::Definitions& written, const AspectSums& aspects) const {
        const formats::DefinitionParts lacking = formats::lacking_parts(*definitions_, written);
        std::vector<std::string> changed;
        for (std::size_t aspect = 0; aspect < aspects.size(); ++aspect) {
            const bool is_among_parts =
                static_cast<Aspect>(aspect) == Aspect::category && lacking.has(formats::DefinitionPart::categories);
            if (aspects[aspect] != given_.aspects[aspect] && !is_among_parts) {
                changed.emplace_back(aspect_texts[aspect]);
            }
        }
        if (const formats::DefinitionParts parts = lacking.without(use_.left_out()); !parts.empty()) {
            changed.push_back(parts.text());
        }
        if (!changed.empty()) {
            context_->omit(fmt::format("{}: these do not read back as the inputs have them: {}", output_->name(),
                                       fmt::join(changed, ", ")));
        }
    }

    const Context* context_;
    const Format* format_;
    const trace::Definitions* definitions_;
    OutputFile* output_;
    EventDigest given_;
    formats::DefinitionUse use_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_trace_verifier(const Context& context, const Format& format,
                                                   const trace::Definitions& definitions, OutputFile& output) {
    return std::make_unique<Verifier>(context, format, definitions, output);
}

}  // namespace muster::operations
