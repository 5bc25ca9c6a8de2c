#include <muster/formats/trace/chrome/read/event_source.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/trace/chrome/read/accounting.hpp>
#include <muster/formats/trace/chrome/read/crowd.hpp>

namespace muster::formats::chrome {
namespace {

using trace::Time;

// With a detail and some arguments.
constexpr std::size_t event_bytes = 4 * trace::typical_event_bytes;

// Puts the rows in order, and gives the events their final times and flow ids.
trace::SlicePointer grouped(const SurveyedFile& survey, Nester::Output& output) {
    const std::vector<trace::Location>& locations = survey.placement.locations;
    std::vector<std::uint32_t> next(locations.size());
    std::vector<std::uint32_t> used;
    for (const std::uint32_t row : output.rows) {
        if (next[row]++ == 0) {
            used.push_back(row);
        }
    }
    std::ranges::sort(used, {}, [&](std::uint32_t row) { return locations[row].key(); });
    auto slice = std::make_shared<trace::Slice>(std::move(output.slice));
    slice->runs.clear();
    std::uint32_t end = 0;
    for (const std::uint32_t row : used) {
        const std::uint32_t begin = std::exchange(end, end + next[row]);
        slice->runs.push_back({.location = locations[row], .begin = begin, .end = end});
        next[row] = begin;
    }
    const Time base = survey.profile.base.value_or(0);
    Buffer<trace::Event> events(end);
    for (std::size_t at = 0; at < events.size(); ++at) {
        const std::uint32_t row = output.rows[at];
        trace::Event& event = events[next[row]++] = slice->events[at];
        event.time += base;
        if (event.kind() == trace::Kind::flow && !survey.profile.own_tracks.contains(survey.layout.rows[row].track)) {
            std::uint64_t& id = slice->details[event.detail_number() - 1].number;
            id = survey.placement.flow_id(survey.layout, event.name, id);
        }
    }
    slice->events = std::move(events);
    return slice;
}

class EventStream : public trace::Stream {
public:
    EventStream(const SurveyedFile& survey, Time last, std::size_t bytes)
        : survey_(&survey),
          last_(last),
          bytes_(bytes),
          merger_(*survey.profile.store, survey.profile.runs),
          nester_(*survey.context, survey.profile, survey.layout.remedies,
                  {.output = &output_, .flows = &survey.layout.flows}),
          record_(merger_.next()) {}

    // Slices end between two times, since the records of one time are not in the order of their locations.
    trace::SliceTask next() override {
        if (trace::SlicePointer slice = crowd_ ? crowd_->next(bytes_) : nullptr) {
            return trace::ready(std::move(slice));
        }
        crowd_.reset();
        if (record_ == nullptr || has_passed_last_) {
            return nullptr;
        }
        for (Time time = record_->time;
             record_ != nullptr && (record_->time == time || (!crowd_ && output_.slice.size_in_bytes() < bytes_));
             record_ = merger_.next()) {
            time = record_->time;
            if (output_.slice.size_in_bytes() > 2 * bytes_ + least_crowd) [[unlikely]] {
                add_to_crowd();
            }
            nester_.add(*record_);
        }
        if (record_ == nullptr) {
            nester_.finish();
        } else {
            nester_.advance_to(record_->time);
            has_passed_last_ = record_->time + survey_->profile.base.value_or(0) > last_;
        }
        if (crowd_) {
            add_to_crowd();
            return next();
        }
        auto full = std::make_shared<Nester::Output>(std::exchange(output_, {}));
        output_.rows.reserve(full->rows.size() * 9 / 8);
        output_.slice.events.reserve(full->slice.events.size() * 9 / 8);
        output_.slice.details.reserve(full->slice.details.size() * 9 / 8);
        output_.slice.attribute_bytes.reserve(full->slice.attribute_bytes.size() * 9 / 8);
        return [survey = survey_, full] { return grouped(*survey, *full); };
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return bytes_; }

private:
    static constexpr std::size_t least_crowd = 1U << 16U;

    void add_to_crowd() {
        if (!crowd_) {
            crowd_.emplace(*survey_->context);
        }
        Nester::Output full = std::exchange(output_, {});
        crowd_->add(*grouped(*survey_, full));
    }

    const SurveyedFile* survey_;
    Time last_;
    std::size_t bytes_;
    RunMerger merger_;
    Nester::Output output_;
    Nester nester_;
    const Record* record_;
    bool has_passed_last_ = false;
    std::optional<Crowd> crowd_;
};

class EventSource : public trace::Source {
public:
    EventSource(std::shared_ptr<const SurveyedFile> survey, trace::Extent extent)
        : survey_(std::move(survey)), extent_(extent) {}

    std::vector<trace::Lane> lanes(const trace::Window& window) override {
        if (extent_.events == 0) {
            return {};
        }
        return {{.first = extent_.first,
                 .last = extent_.last,
                 .memory = survey_->memory + survey_->layout.most_bytes + trace::Lane::least_events * event_bytes,
                 .open = [survey = survey_.get(), last = window.last](std::size_t events) {
                     return std::make_unique<EventStream>(*survey, last, events * trace::typical_event_bytes);
                 }}};
    }

private:
    std::shared_ptr<const SurveyedFile> survey_;
    trace::Extent extent_;
};

trace::Summary summary_of(const SurveyedFile& survey) {
    trace::Summary summary{.kinds = survey.layout.kinds};
    const Time base = survey.profile.base.value_or(0);
    for (std::size_t row = 0; row < survey.layout.rows.size(); ++row) {
        const trace::Extent& extent = survey.layout.rows[row].extent;
        if (extent.events == 0) {
            continue;
        }
        if (!trace::checked_sum(extent.first, base) || !trace::checked_sum(extent.last, base)) {
            fail(Fault::limit, "{}: with its base time, it has times beyond 292 years", survey.name);
        }
        summary.locations.push_back(
            {.location = survey.placement.locations[row],
             .extent = {.events = extent.events, .first = extent.first + base, .last = extent.last + base}});
    }
    std::ranges::sort(summary.locations, {}, &trace::Summary::OfLocation::location);
    return summary;
}

std::vector<trace::LocationInfo> locations_of(const SurveyedFile& survey) {
    const Profile& profile = survey.profile;
    std::vector<trace::LocationInfo> locations;
    for (const auto& [track, info] : profile.own_tracks) {
        locations.push_back(info);
    }
    for (std::size_t at = 0; at < survey.layout.rows.size(); ++at) {
        if (const Nester::Row& row = survey.layout.rows[at];
            row.extent.events > 0 && own_location(profile, row) == nullptr) {
            locations.push_back({survey.placement.locations[at], name_of(profile, row), profile.host});
        }
    }
    if (locations.empty() && profile.rank) {
        locations.push_back({.location = {.rank = *profile.rank}, .host = profile.host});
    }
    return locations;
}

trace::Attributes attributes_of(const SurveyedFile& survey) {
    const Placement& placement = survey.placement;
    trace::Attributes all;
    trace::Attributes own;
    for (trace::AttributeReader reader(survey.profile.attributes); reader.next();) {
        (std::ranges::count(placement.own_members, reader.key()) > 0 ? own : all).add(reader.key(), reader.value());
    }
    if (!own.bytes().empty()) {
        all.add(fmt::format("rank {}{}", placement.rank,
                            placement.ordinal == 0 ? "" : fmt::format(", profile {}", placement.ordinal + 1)),
                trace::NestedAttributes{.bytes = own});
    }
    return all;
}

trace::Definitions definitions_of(const SurveyedFile& survey) {
    const Profile& profile = survey.profile;
    const Description& description = profile.description;
    trace::Definitions definitions{.names = {},
                                   .locations = locations_of(survey),
                                   .corrections = description.corrections,
                                   .job_size = profile.job_size,
                                   .attributes = description.attributes};
    definitions.attributes.append(attributes_of(survey).bytes());
    definitions.names.reserve(profile.names.entries().size() + description.names.size());
    for (const PairTable::Entry& name : profile.names.entries()) {
        const auto found = description.names.find({name.first, name.second});
        definitions.names.push_back(found != description.names.end()
                                        ? found->second
                                        : trace::Name{.text = name.first, .category = name.second});
    }
    // Those that no event has. The trace makes one of names that come twice.
    for (const auto& [key, name] : description.names) {
        definitions.names.push_back(name);
    }
    definitions.communicators.resize(profile.communicators.size());
    for (const auto& [key, id] : profile.communicators) {
        definitions.communicators[id].key = key;
    }
    for (const trace::Communicator& communicator : description.communicators) {
        const auto found = profile.communicators.find(communicator.key);
        (found == profile.communicators.end() ? definitions.communicators.emplace_back()
                                              : definitions.communicators[found->second]) = communicator;
    }
    return definitions;
}

}  // namespace

trace::Part make_part(std::shared_ptr<const SurveyedFile> survey) {
    const bool is_own = !survey->profile.own_tracks.empty();
    trace::Part part{.name = survey->name,
                     .format = "chrome",
                     .definitions = definitions_of(*survey),
                     .summary = summary_of(*survey),
                     .is_merged = is_own,
                     .is_read_only = !is_own,
                     .account = survey->profile.account};
    account_for_tracks(*survey, part.account);
    part.account = with_doubts_joined(part.account);
    part.account.close();
    part.source = std::make_unique<EventSource>(std::move(survey), part.summary->total());
    return part;
}

}  // namespace muster::formats::chrome
