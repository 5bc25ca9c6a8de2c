#include <muster/formats/trace/otf2/module/read/postings.hpp>

namespace muster::formats::otf2 {

using trace::Kind;

Postings::Postings(Job& job)
    : job_(&job),
      receive_posted_(job.name("MpiIrecvRequest", record_category, false)),
      collective_posted_(job.name("NonBlockingCollectiveRequest", record_category, false)),
      send_completed_(job.name("MpiIsendComplete", record_category, false)),
      request_cancelled_(job.name("MpiRequestCancelled", record_category, false)),
      requests_(job.context()),
      counts_(job.context()),
      overtaken_(job.context()),
      cancelled_(job.context()) {}

void Postings::number(trace::Slice& slice) {
    bool has_cancelled = false;
    const auto take = [&](const trace::Event& event, const trace::Run& run) {
        if (event.detail_number() != 0) {
            has_cancelled = visit(slice, event, run.location) || has_cancelled;
        }
    };
    if (slice.runs.size() == 1) {
        for (const trace::Event& event : slice.events) {
            take(event, slice.runs[0]);
        }
    } else {
        for (const trace::Position at : time_order(slice)) {
            take(slice.events[at.event], slice.runs[at.run]);
        }
    }
    if (has_cancelled) {
        withdraw_sends(slice);
    }
}

void Postings::visit_request(const trace::Event& event, std::uint64_t id, trace::Location location) {
    if (event.name == receive_posted_ || event.name == collective_posted_) {
        requests_.post(location, id,
                       {++places_, event.time, event.name == receive_posted_ ? Kind::recv : Kind::collective});
    } else if (event.name == send_completed_ || event.name == request_cancelled_) {
        ++places_;
        if (const auto posting = requests_.end(location, id);
            posting && posting->kind == Kind::send && event.name == request_cancelled_) {
            cancelled_.at(posting->place) = true;
        }
    }
}

bool Postings::visit(trace::Slice& slice, const trace::Event& event, trace::Location location) {
    const Kind kind = event.kind();
    if (kind != Kind::instant && !trace::is_communication(kind)) {
        return false;
    }
    trace::Detail& detail = slice.details[event.detail_number() - 1];
    const auto request =
        detail.attributes_size == 0 ? std::nullopt : attribute_of<std::uint64_t>(slice.attributes(event), request_key);
    if (kind == Kind::instant) {
        if (request) {
            visit_request(event, *request, location);
        }
        return false;
    }
    std::uint64_t place = ++places_;
    if (request && kind == Kind::send) {
        requests_.post(location, *request, {place, event.time, kind});
        if (cancelled_.contains(place)) {
            detail.number = trace::unnumbered;
            return true;
        }
    } else if (const auto posting = request ? requests_.end(location, *request) : std::nullopt;
               posting && posting->kind == kind) {
        place = posting->place;
        detail.lead = kind == Kind::collective ? trace::distance(posting->time, event.time) : 0;
    }
    detail.number = number_at(trace::Series::of(location.rank, kind, detail), place);
    return false;
}

std::uint64_t Postings::number_at(const trace::Series& series, std::uint64_t place) {
    Count& count = counts_.at(series);
    if (place < count.latest_place) {
        std::uint64_t& number = overtaken_.at({series, place});
        return is_second_pass_ ? number : count.next++;
    }
    const std::uint64_t since = std::exchange(count.latest_place, place);
    for (auto earlier = is_second_pass_ ? overtaken_.first_from({series, since}) : std::nullopt;
         earlier && earlier->key < Posted{series, place};
         earlier = overtaken_.first_from({series, earlier->key.place + 1})) {
        overtaken_.at(earlier->key) = count.next++;
    }
    return count.next++;
}

void Postings::start_second_pass() {
    is_second_pass_ = true;
    places_ = 0;
    requests_ = Requests(job_->context());
    counts_ = PagedMap<trace::Series, Count>(job_->context());
}

// A send that was cancelled is no message. It stays as an instant.
void Postings::withdraw_sends(trace::Slice& slice) {
    const trace::NameId name = job_->name("MpiIsend", record_category);
    trace::Slice kept;
    for (const trace::Run& run : slice.runs) {
        for (const trace::Event& event : slice.events_of(run)) {
            const trace::Detail& detail = slice.detail(event);
            if (event.kind() != Kind::send || detail.number != trace::unnumbered) {
                kept.add(run.location, slice, event);
                continue;
            }
            trace::Attributes message;
            message.add("peer", std::int64_t{detail.peer})
                .add("tag", std::int64_t{detail.tag})
                .add("bytes", detail.bytes);
            message.add("comm", job_->key_of(detail.communicator));
            Bytes attributes(slice.attributes(event));
            attributes.append(trace::Attributes().add("cancelled", trace::NestedAttributes{.bytes = message}).bytes());
            kept.add(run.location, event.time, Kind::instant, name, {}, attributes);
        }
    }
    slice = std::move(kept);
}

}  // namespace muster::formats::otf2
