#include <muster/formats/trace/otf2/module/read/postings.hpp>

namespace muster::formats::otf2 {

using trace::Kind;

Postings::Postings(Job& job)
    : job_(&job),
      receive_posted_(job.name("MpiIrecvRequest", record_category, false)),
      collective_posted_(job.name("NonBlockingCollectiveRequest", record_category, false)),
      send_completed_(job.name("MpiIsendComplete", record_category, false)),
      request_cancelled_(job.name("MpiRequestCancelled", record_category, false)) {}

void Postings::number(trace::Slice& slice) {
    bool has_cancelled = false;
    const auto take = [&](const trace::Event& event, const trace::Run& run) {
        if (event.detail_number() != 0) {
            has_cancelled = visit(slice, event, run.location.thread) || has_cancelled;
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

void Postings::visit_request(const trace::Event& event, std::uint64_t id, std::uint32_t thread) {
    if (event.name == receive_posted_ || event.name == collective_posted_) {
        requests_.post(id, thread,
                       {++places_, event.time, event.name == receive_posted_ ? Kind::recv : Kind::collective});
    } else if (event.name == send_completed_ || event.name == request_cancelled_) {
        ++places_;
        if (const auto posting = requests_.end(id, thread);
            posting && posting->kind == Kind::send && event.name == request_cancelled_) {
            cancelled_.insert(posting->place);
        }
    }
}

bool Postings::visit(trace::Slice& slice, const trace::Event& event, std::uint32_t thread) {
    const Kind kind = event.kind();
    if (kind != Kind::instant && !trace::is_communication(kind)) {
        return false;
    }
    trace::Detail& detail = slice.details[event.detail_number() - 1];
    const auto request =
        detail.attributes_size == 0 ? std::nullopt : attribute_of<std::uint64_t>(slice.attributes(event), request_key);
    if (kind == Kind::instant) {
        if (request) {
            visit_request(event, *request, thread);
        }
        return false;
    }
    std::uint64_t place = ++places_;
    if (request && kind == Kind::send) {
        requests_.post(*request, thread, {place, event.time, kind});
        if (cancelled_.contains(place)) {
            detail.number = trace::unnumbered;
            return true;
        }
    } else if (const auto posting = request ? requests_.end(*request, thread) : std::nullopt;
               posting && posting->kind == kind) {
        place = posting->place;
        detail.lead = kind == Kind::collective ? trace::distance(posting->time, event.time) : 0;
    }
    detail.number = number_at(series_.of(kind, detail), place);
    return false;
}

std::uint64_t Postings::number_at(Series& series, std::uint64_t place) {
    const bool is_overtaken = place < series.latest_place;
    series.latest_place = std::max(series.latest_place, place);
    if (!is_second_pass_) {
        if (is_overtaken) {
            series.overtaken.push_back(place);
            has_overtaken_ = true;
        }
        return series.next++;
    }
    std::vector<std::uint64_t>& numbers = series.their_numbers;
    if (is_overtaken) {
        return numbers.at(std::ranges::lower_bound(series.overtaken, place) - series.overtaken.begin());
    }
    while (numbers.size() < series.overtaken.size() && series.overtaken[numbers.size()] < place) {
        numbers.push_back(series.next++);
    }
    return series.next++;
}

void Postings::start_second_pass() {
    is_second_pass_ = true;
    places_ = 0;
    requests_ = {};
    for (auto& [key, series] : series_.all) {
        series = {.overtaken = std::move(series.overtaken)};
        std::ranges::sort(series.overtaken);
    }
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
