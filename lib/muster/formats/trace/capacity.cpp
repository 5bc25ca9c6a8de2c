#include <muster/formats/trace/capacity.hpp>

#include <muster/trace/attributes.hpp>

#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>
#include <mutex>

namespace muster::formats {
namespace {

bool is_fit_for_json(ByteView attributes) {
    const auto is_fit = []<class Value>(const Value& value) {
        if constexpr (std::is_floating_point_v<Value>) {
            return std::isfinite(value);
        } else if constexpr (std::is_same_v<Value, std::string_view>) {
            return simdjson::validate_utf8(value);
        } else if constexpr (std::is_same_v<Value, trace::NestedAttributes>) {
            return is_fit_for_json(value.bytes);
        } else {
            return true;
        }
    };
    for (trace::AttributeReader reader(attributes); reader.next();) {
        if (!is_fit(reader.key()) || !std::visit(is_fit, reader.value())) {
            return false;
        }
    }
    return true;
}

class NamingSink final : public trace::Sink {
public:
    NamingSink(std::unique_ptr<trace::Sink> sink, const Context& context, const Format& format,
               const trace::Definitions& definitions, std::string file)
        : sink_(std::move(sink)),
          context_(&context),
          format_(&format),
          file_(std::move(file)),
          use_(definitions, capacity_of(format)) {}

    // The sink may take the slice apart, so it is looked at first.
    Commit prepare(trace::SlicePointer slice) override {
        const bool is_altered = capacity_of(*format_).has_json_attributes &&
                                !std::ranges::all_of(slice->events, [&](const trace::Event& event) {
                                    return is_fit_for_json(slice->attributes(event));
                                });
        {
            const std::scoped_lock lock(mutex_);
            use_.add(*slice);
            alters_attributes_ = alters_attributes_ || is_altered;
        }
        return sink_->prepare(std::move(slice));
    }

    void finish() override {
        sink_->finish();
        if (const DefinitionParts parts = use_.left_out(); !parts.empty()) {
            context_->omit(fmt::format("{}: the format {} has no place for {}", file_, format_->name, parts.text()));
        }
        if (alters_attributes_) {
            context_->omit(file_ + ": in attributes, NaN, infinities and bytes that are not UTF-8 become other text");
        }
    }

private:
    std::unique_ptr<trace::Sink> sink_;
    const Context* context_;
    const Format* format_;
    std::string file_;
    std::mutex mutex_;
    DefinitionUse use_;
    bool alters_attributes_ = false;
};

bool holds_all(const TraceCapacity& capacity) { return DefinitionParts::all().without(capacity.parts).empty(); }

}  // namespace

DefinitionUse::DefinitionUse(const trace::Definitions& definitions, const TraceCapacity& capacity)
    : definitions_(&definitions),
      capacity_(&capacity),
      has_name_(definitions.names.size()),
      has_communicator_(definitions.communicators.size()) {}

void DefinitionUse::add(const trace::Slice& slice) {
    if (holds_all(*capacity_)) {
        return;
    }
    for (const trace::Run& run : slice.runs) {
        locations_.insert(run.location);
    }
    for (const trace::Event& event : slice.events) {
        has_name_[event.name] = 1;
    }
    for (const trace::Detail& detail : slice.details) {
        has_communicator_[detail.communicator] = 1;
    }
}

// An event that has the text under another category keeps the name too.
bool DefinitionUse::has_unused_names() const {
    std::vector<std::string_view> unused;
    for (std::size_t id = 0; id < has_name_.size(); ++id) {
        if (has_name_[id] == 0 && !definitions_->names[id].text.empty()) {
            unused.emplace_back(definitions_->names[id].text);
        }
    }
    std::ranges::sort(unused);
    unused.erase(std::ranges::unique(unused).begin(), unused.end());
    std::vector<bool> is_kept(unused.size());
    for (std::size_t id = 0; id < has_name_.size() && !unused.empty(); ++id) {
        const std::string_view text = definitions_->names[id].text;
        if (const auto same = std::ranges::lower_bound(unused, text);
            has_name_[id] != 0 && same != unused.end() && *same == text) {
            is_kept[static_cast<std::size_t>(same - unused.begin())] = true;
        }
    }
    return std::ranges::count(is_kept, false) > 0;
}

// The names may be millions, so they are not copied for the comparison.
DefinitionParts DefinitionUse::left_out() const {
    trace::Definitions implied;
    for (std::size_t id = 0; id < has_communicator_.size(); ++id) {
        if (has_communicator_[id] != 0) {
            implied.communicators.push_back({.key = definitions_->communicators[id].key});
        }
    }
    for (const trace::LocationInfo& info : definitions_->locations) {
        if (locations_.contains(info.location) || capacity_->parts.has(DefinitionPart::empty_locations)) {
            implied.locations.push_back({.location = info.location});
        }
    }
    implied.job_size = capacity_->parts.has(DefinitionPart::job_size) ? definitions_->job_size : 0;
    for (trace::AttributeReader reader(definitions_->attributes); reader.next();) {
        if (!reader.key().empty() && reader.key() == capacity_->own_attribute) {
            implied.attributes.append(trace::Attributes().add(reader.key(), reader.value()).bytes());
        }
    }
    DefinitionParts kept = capacity_->parts;
    if (!kept.has(DefinitionPart::unused_names) && !has_unused_names()) {
        kept.add(DefinitionPart::unused_names);
    }
    return lacking_parts(*definitions_, implied).without(kept);
}

std::unique_ptr<trace::Sink> naming_what_is_left_out(std::unique_ptr<trace::Sink> sink, const Context& context,
                                                     const Format& format, const trace::Definitions& definitions,
                                                     std::string file) {
    if (const TraceCapacity& capacity = capacity_of(format); holds_all(capacity) && !capacity.has_json_attributes) {
        return sink;
    }
    return std::make_unique<NamingSink>(std::move(sink), context, format, definitions, std::move(file));
}

}  // namespace muster::formats
