#include <muster/formats/trace/otf2/module/read/event_builder.hpp>

#include <muster/formats/trace/otf2/entry_points.hpp>
#include <muster/formats/trace/otf2/module/metric_values.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Detail;
using trace::Kind;

std::optional<trace::AttributeValue> number_of(OTF2_Type type, OTF2_AttributeValue value) {
    switch (type) {
        case OTF2_TYPE_UINT8:
            return std::uint64_t{value.uint8};
        case OTF2_TYPE_UINT16:
            return std::uint64_t{value.uint16};
        case OTF2_TYPE_UINT32:
            return std::uint64_t{value.uint32};
        case OTF2_TYPE_UINT64:
            return value.uint64;
        case OTF2_TYPE_INT8:
            return std::int64_t{value.int8};
        case OTF2_TYPE_INT16:
            return std::int64_t{value.int16};
        case OTF2_TYPE_INT32:
            return std::int64_t{value.int32};
        case OTF2_TYPE_INT64:
            return value.int64;
        case OTF2_TYPE_FLOAT:
            return value.float32;
        case OTF2_TYPE_DOUBLE:
            return value.float64;
        default:
            return std::nullopt;
    }
}

std::size_t variants_of(Kind kind) {
    return kind == Kind::collective  ? trace::operation_names.size()
           : kind > Kind::collective ? trace::flow_phase_names.size()
                                     : 1;
}

}  // namespace

EventBuilder::Tally EventBuilder::tally() const {
    Tally tally = tally_;
    tally.unended_collectives += collective_begin_ ? 1 : 0;
    return tally;
}

void EventBuilder::request(std::uint64_t id) {
    if (id != OTF2_UNDEFINED_UINT64) {
        field(request_key, id);
    }
}

void EventBuilder::take_mark(Draft& draft, Mark mark, OTF2_Type type, OTF2_AttributeValue value) {
    const auto up_to = [&](std::uint64_t most) {
        if (type != OTF2_TYPE_UINT64 || value.uint64 > most) {
            malformed("the attribute {} is out of range", mark_names[static_cast<std::size_t>(mark)]);
        }
        return value.uint64;
    };
    switch (mark) {
        case Mark::kind:
            draft.kind = static_cast<Kind>(up_to(trace::kind_names.size() - 1));
            break;
        case Mark::name:
            draft.name = job_->own_name(value.stringRef);
            break;
        case Mark::number:
            draft.detail.number = up_to(UINT64_MAX);
            break;
        case Mark::peer:
            draft.detail.peer = static_cast<trace::Rank>(up_to(trace::max_rank));
            break;
        case Mark::tag:
            draft.detail.tag = static_cast<std::int32_t>(up_to(INT32_MAX));
            break;
        case Mark::bytes:
            draft.detail.bytes = static_cast<std::int64_t>(up_to(INT64_MAX));
            break;
        case Mark::communicator:
            draft.detail.communicator = job_->own_communicator(up_to(UINT32_MAX));
            break;
        case Mark::lead:
            draft.detail.lead = up_to(UINT64_MAX);
            break;
        case Mark::variant:
            draft.detail.variant = static_cast<std::uint8_t>(up_to(variants_of(draft.kind) - 1));
            break;
        case Mark::added:
            // The request is the sink's own, and no part of the trace.
            draft.is_left_out = draft.kind == Kind::instant;
            attributes_.clear();
            break;
        case Mark::attributes:
            add_json_members(attributes_, job_->globals().text(value.stringRef));
    }
}

void EventBuilder::take_attribute(Kind kind, OTF2_AttributeRef id, OTF2_Type type, OTF2_AttributeValue value) {
    const Globals& all = job_->globals();
    const std::optional<Job::Known> known = job_->known(Space::attribute, id);
    std::string_view key = job_->attribute_key(id);
    std::string other_key;
    if (known && (is_field_key(kind, key) || has_key(attributes_, key) ||
                  (!job_->is_own() && std::ranges::count(undefined_keys_, key) > 0))) {
        key = other_key = fmt::format("{}#{}", key, known->original[known->place].values[slot::id]);
    }
    if (const auto number = number_of(type, value)) {
        field(key, *number);
    } else if (type == OTF2_TYPE_STRING && !known && all.text(all.attributes.at(id).description) == json_description) {
        trace::Attributes parsed;
        add_json_members(parsed, fmt::format(R"({{"":{}}})", all.text(value.stringRef)));
        if (trace::AttributeReader reader(parsed); reader.next()) {
            field(key, reader.value());
        }
    } else if (type == OTF2_TYPE_LOCATION ? value.locationRef == OTF2_UNDEFINED_LOCATION
                                          : value.uint32 == OTF2_UNDEFINED_UINT32) {
        field(key, std::monostate());
    } else {
        field(key, job_->label(space_of_type(type), value.uint64 & mask_of_type(type)));
    }
}

void EventBuilder::take_attributes(Draft& draft) {
    for (std::uint32_t index = 0; index < OTF2_AttributeList_GetNumberOfElements(list_); ++index) {
        OTF2_AttributeRef id = 0;
        OTF2_Type type = OTF2_TYPE_NONE;
        OTF2_AttributeValue value{};
        check(OTF2_AttributeList_GetAttributeByIndex(list_, index, &id, &type, &value), "a list of attributes");
        if (job_->is_own() && id < mark_names.size()) {
            take_mark(draft, static_cast<Mark>(id), type, value);
        } else {
            take_attribute(draft.kind, id, type, value);
        }
    }
}

void EventBuilder::add(Kind kind, trace::NameId name, const Detail& detail) {
    const bool has_list = OTF2_AttributeList_GetNumberOfElements(list_) > 0;
    if (kind <= Kind::instant && !has_list && attributes_.bytes().empty()) {
        slice_.add(location_, time_, kind, name);
        return;
    }
    Draft draft{.kind = kind, .name = name, .detail = detail};
    if (has_list) {
        take_attributes(draft);
    }
    if (attributes_.bytes().size() > trace::max_attributes_size) {
        trace::check_attributes(attributes_);
    }
    if (job_->is_own() && trace::is_communication(kind)) {
        std::uint64_t& next = next_numbers_.at(trace::Series::of(location_.rank, kind, draft.detail));
        draft.detail.number = draft.detail.number == trace::unnumbered ? next : draft.detail.number;
        next = draft.detail.number + 1;
    }
    if (!draft.is_left_out) {
        slice_.add(location_, time_, draft.kind, draft.name, draft.detail, attributes_);
    }
}

trace::NameId EventBuilder::name_of(std::string_view literal, std::string_view category) {
    const trace::NameId* known = find_in(names_, literal.data());
    return known != nullptr ? *known : names_[literal.data()] = job_->name(literal, category);
}

Detail EventBuilder::address(OTF2_CommRef comm, std::uint32_t peer, std::uint64_t bytes) {
    const Job::View* known = find_in(views_, comm);
    const Job::View view = known != nullptr ? *known : views_[comm] = job_->view(comm, location_.rank);
    Detail detail{.number = trace::unnumbered,
                  .bytes = bytes > INT64_MAX ? trace::unknown : static_cast<std::int64_t>(bytes),
                  .communicator = view.id};
    tally_.altered_values += bytes > INT64_MAX && bytes != undefined ? 1 : 0;
    // The rest are MPI's negative constants, and OTF2's.
    if (peer <= INT32_MAX) {
        detail.peer = view.peers == nullptr       ? location_.rank
                      : peer < view.peers->size() ? (*view.peers)[peer]
                                                  : trace::unknown;
        tally_.unknown_peers += detail.peer == trace::unknown ? 1 : 0;
    }
    return detail;
}

void EventBuilder::tell_apart(Kind kind, trace::NameId name, const FieldType& type, std::uint32_t id) {
    using Entered = OpenRegions::Entered;
    const Entered own = type.space == Space::region && !job_->is_rival(id) ? Entered() : Entered{type.space, id};
    if (kind == Kind::enter) {
        open_.enter(name, own, share_);
    }
    if (own != (kind == Kind::enter ? Entered() : open_.leave(name))) {
        reference(type, id);
    }
}

void EventBuilder::context_state(Kind kind, OTF2_CallingContextRef context, std::uint32_t distance) {
    const OTF2_RegionRef* region = find_in(job_->globals().contexts, context);
    if (region == nullptr) {
        malformed("calling context {} is not defined", context);
    }
    tell_apart(kind, job_->region(*region), fields::stack, context);
    field_unless_undefined(fields::unwind_distance, distance);
    add(kind, job_->region(*region), {});
}

// A length of time stays true when the trace is shifted.
void EventBuilder::buffer_flush(OTF2_TimeStamp stop) {
    field(duration_key, wrapping_subtract(job_->time_of(stop), time_));
    instant("BufferFlush");
}

void EventBuilder::message(Kind kind, std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes,
                           std::uint64_t request_id) {
    request(request_id);
    Detail detail = address(comm, peer, bytes);
    tally_.altered_values += peer > INT32_MAX && peer != OTF2_UNDEFINED_UINT32 ? 1 : 0;
    if (tag <= INT32_MAX) {
        detail.tag = static_cast<std::int32_t>(tag);
    } else if (tag != OTF2_UNDEFINED_UINT32) {
        field("tag", std::uint64_t{tag});
    }
    add(kind, 0, detail);
}

void EventBuilder::collective_begin() {
    tally_.unended_collectives += collective_begin_ ? 1 : 0;
    collective_begin_ = time_;
    Draft ignored{};
    take_attributes(ignored);
    begin_attributes_ = attributes_;
}

void EventBuilder::collective_end(OTF2_CollectiveOp code, OTF2_CommRef comm, std::uint32_t root, std::uint64_t sent,
                                  std::uint64_t received, std::optional<std::uint64_t> request_id) {
    Detail detail = address(comm, root, sent);
    tally_.altered_values += root > INT32_MAX && root < OTF2_COLLECTIVE_ROOT_THIS_GROUP ? 1 : 0;
    detail.peer = root == OTF2_COLLECTIVE_ROOT_SELF ? location_.rank : detail.peer;
    detail.variant = static_cast<std::uint8_t>(operation_of_code(code));
    // A trace may count a collective's size in another way than by what was sent.
    std::uint64_t size = sent;
    if (constexpr auto mark = static_cast<OTF2_AttributeRef>(Mark::bytes);
        job_->is_own() && OTF2_AttributeList_TestAttributeByID(list_, mark)) {
        check(OTF2_AttributeList_GetUint64(list_, mark, &size), "a list of attributes");
    }
    if (sent != size) {
        field(sent_key, sent);
    }
    if (received != size) {
        field(received_key, received);
    }
    if (request_id) {
        request(*request_id);
    } else if (collective_begin_) {
        detail.lead = trace::distance(*std::exchange(collective_begin_, std::nullopt), time_);
        if (!begin_attributes_.bytes().empty()) {
            field("begin", trace::NestedAttributes{.bytes = begin_attributes_});
        }
    }
    const bool is_known = code < collective_names.size();
    if (!is_known) {
        field("operation", std::uint64_t{code});
    }
    add(Kind::collective, name_of(is_known ? collective_names[code] : "collective", ""), detail);
}

const EventBuilder::Metric& EventBuilder::metric_of(OTF2_MetricRef id) {
    if (const Metric* known = find_in(metrics_, id)) {
        return *known;
    }
    const Globals& all = job_->globals();
    const OTF2_MetricRef* of_instance = find_in(all.metric_instances, id);
    const auto* members = find_in(all.metric_classes, of_instance == nullptr ? id : *of_instance);
    if (members == nullptr) {
        malformed("metric {} is not defined", id);
    }
    Metric metric;
    const std::optional<Job::Known> known = job_->known(Space::metric, id);
    if (const std::string scope = known ? known->original.scope(known->place) : ""; !scope.empty()) {
        metric.attributes.add(scope_key, scope);
    }
    if (known && known->original.is_rival(known->place)) {
        metric.attributes.add(metric_key, known->original.label(known->place));
    }
    for (const OTF2_MetricMemberRef member_id : *members) {
        const Globals::MetricMember* member = find_in(all.metric_members, member_id);
        if (member == nullptr) {
            malformed("metric member {} is not defined", member_id);
        }
        metric.members.push_back({known ? job_->name(all.text(member->name), "") : job_->own_name(member->name),
                                  member->type, member->scale});
    }
    return metrics_[id] = std::move(metric);
}

void EventBuilder::metric(OTF2_MetricRef id, std::span<const OTF2_Type> types, const OTF2_MetricValue* values) {
    const Metric& metric = metric_of(id);
    if (types.size() != metric.members.size()) {
        malformed("metric {} has {} members, and a record of it {}", id, metric.members.size(), types.size());
    }
    tally_.altered_values += types.empty() ? 1 : 0;
    for (std::size_t at = 0; const Metric::Member& member : metric.members) {
        const MetricValue value{types[at], values[at].unsigned_int};
        const Detail counter = counter_of(value, member.scale);
        tally_.altered_values +=
            member.scale != 1 && metric_value_of(counter, member.type, member.scale) != value ? 1 : 0;
        attributes_ = metric.attributes;
        add(Kind::counter, member.name, counter);
        ++at;
    }
}

void EventBuilder::parameter(OTF2_ParameterRef id, const trace::AttributeValue& value) {
    field("value", value);
    const auto [entry, is_new] = parameters_.try_emplace(id);
    if (is_new) {
        const std::optional<Job::Known> known = job_->known(Space::parameter, id);
        const std::string name =
            known ? known->original.words(known->place) : job_->globals().name(OTF2_TYPE_PARAMETER, id);
        entry->second = job_->name(name.empty() ? std::to_string(id) : name, parameter_category);
    }
    add(Kind::instant, entry->second, {});
}

void EventBuilder::stand_in(OTF2_StringRef name) { add(Kind::instant, job_->own_name(name), {}); }

void EventBuilder::instant(std::string_view record) { add(Kind::instant, name_of(record, record_category), {}); }

void EventBuilder::unknown_record() {
    ++tally_.unknown_records;
    instant("Unknown");
}

}  // namespace muster::formats::otf2
