#include <muster/formats/trace/otf2/module/write/restorer.hpp>

#include <muster/formats/trace/otf2/module/metric_values.hpp>

namespace muster::formats::otf2 {

/// An event's attributes, from which a record's fields are taken in their order.
class Restorer::Front {
public:
    explicit Front(ByteView attributes) : reader_(attributes), has_next_(!attributes.empty() && reader_.next()) {}

    [[nodiscard]] bool has(std::string_view key) const { return has_next_ && reader_.key() == key; }
    /// Null unless the next has this key and type.
    template <class Value>
    [[nodiscard]] const Value* peek(std::string_view key) const {
        return has(key) ? std::get_if<Value>(&reader_.value()) : nullptr;
    }
    void take() {
        has_next_ = reader_.next();
        ++taken_;
    }
    [[nodiscard]] std::size_t taken() const { return taken_; }

private:
    trace::AttributeReader reader_;
    bool has_next_;
    std::size_t taken_ = 0;
};

Restorer::Restorer(Draft& draft) : draft_(draft) {
    const std::vector<RecordForm>& forms = record_forms();
    for (const trace::Name& name : draft.definitions.names) {
        const auto form =
            name.category == record_category ? std::ranges::find(forms, name.text, &RecordForm::name) : forms.end();
        // A parameter's name is read back from its string.
        const bool is_parameter =
            name.category == parameter_category && !name.text.empty() && Vocabulary::is_string(name.text);
        forms_.push_back(is_parameter ? static_cast<std::uint8_t>(Form::string_parameter)
                                      : static_cast<std::uint8_t>(form == forms.end() ? 0 : form - forms.begin()));
    }
}

bool Restorer::is_named(trace::NameId name, std::string_view text) const {
    return draft_.definitions.names[name].text == text && draft_.definitions.names[name].category.empty();
}

std::optional<Originals::Entry> Restorer::referred(const Track& track, Space space, const std::string_view* label) {
    return track.view == nullptr || label == nullptr
               ? std::nullopt
               : draft_.originals.find(*track.view, Original::key_of_label(space, *label));
}

OTF2_RegionRef Restorer::region_of(const Track& track, trace::NameId name) {
    if (track.view == nullptr) {
        return draft_.vocabulary.add_region(name);
    }
    const auto [entry, is_new] = regions_[track.view].try_emplace(name);
    if (is_new) {
        constexpr std::uint64_t entry_bytes = 48;
        draft_.share.add(entry_bytes);
        const std::string& text = draft_.definitions.names[name].text;
        const auto found =
            is_named(name, text) ? draft_.originals.find(*track.view, Original::key_of_region(text)) : std::nullopt;
        entry->second = found ? static_cast<OTF2_RegionRef>(found->id()) : draft_.vocabulary.add_region(name);
    }
    return entry->second;
}

// The region or the context that the first attribute names.
std::optional<Originals::Entry> Restorer::entered_by(const Track& track, trace::NameId name, const Front& front) {
    const FieldType& type = front.has(fields::stack.key) ? fields::stack : fields::region;
    const auto found = referred(track, type.space, front.peek<std::string_view>(type.key));
    if (!found) {
        return std::nullopt;
    }
    const std::uint64_t region =
        type.space == Space::region ? found->place : found->definition().values[slot::context_region];
    return region != undefined && is_named(name, found->original().name(region)) ? found : std::nullopt;
}

void Restorer::restore_state(Track& track, Record& record, Front& front) {
    using Entered = OpenRegions::Entered;
    const bool enters = record.kind == trace::Kind::enter;
    Entered entered = enters ? Entered() : track.open.leave(record.name);
    std::optional<OTF2_RegionRef> region;
    if (const auto given = entered_by(track, record.name, front)) {
        const Entered own{given->definition().own_space(), static_cast<std::uint32_t>(given->id())};
        const Entered told = own.space == Space::region && !given->original().is_rival(given->place) ? Entered() : own;
        if (std::exchange(entered, told) != told) {
            front.take();
            region = own.id;
        }
    }
    if (enters) {
        track.open.enter(record.name, entered, draft_.share);
    }
    if (entered.space != Space::context) {
        record.name = entered.space == Space::region ? entered.id : region ? *region : region_of(track, record.name);
        return;
    }
    record.form = static_cast<std::uint8_t>(enters ? Form::context_enter : Form::context_leave);
    record.values = {entered.id};
    if (!fill_slots(track, record, front, std::span(record_forms()[record.form].slots).subspan(1))) {
        record.values.push_back(undefined);
    }
}

bool Restorer::fill_slots(const Track& track, Record& record, Front& front, std::span<const RecordForm::Slot> slots) {
    for (const auto& [type, is_signed, none] : slots) {
        if (!front.has(type.key)) {
            record.values.push_back(none);
            continue;
        }
        std::uint64_t value = none;
        if (type.space != Space::plain) {
            const auto found = referred(track, type.space, front.peek<std::string_view>(type.key));
            value = found ? found->id() : none;
        } else if (const auto* number = front.peek<std::int64_t>(type.key); number != nullptr && is_signed) {
            value = static_cast<std::uint64_t>(*number);
        } else if (const auto* count = front.peek<std::uint64_t>(type.key); count != nullptr && !is_signed) {
            value = std::min(*count, none);
        }
        if (value == none) {
            return false;
        }
        record.values.push_back(value);
        front.take();
    }
    return true;
}

bool Restorer::restore_parameter(const Track& track, Record& record, Front& front) {
    constexpr std::string_view key = "value";
    const auto set = [&](Form form, OTF2_ParameterType kind, OTF2_Type type, std::uint64_t value) {
        const auto found =
            track.view == nullptr
                ? std::nullopt
                : draft_.originals.find(*track.view,
                                        Original::key_of_parameter(draft_.definitions.names[record.name].text, kind));
        record.form = static_cast<std::uint8_t>(form);
        record.values = {found ? found->id() : draft_.vocabulary.add_parameter(record.name, type), value};
        front.take();
        return true;
    };
    if (const auto* text = front.peek<std::string_view>(key); text != nullptr && Vocabulary::is_string(*text)) {
        return set(Form::string_parameter, OTF2_PARAMETER_TYPE_STRING, OTF2_TYPE_STRING,
                   draft_.vocabulary.string(*text));
    }
    if (const auto* number = front.peek<std::int64_t>(key)) {
        return set(Form::signed_parameter, OTF2_PARAMETER_TYPE_INT64, OTF2_TYPE_INT64,
                   static_cast<std::uint64_t>(*number));
    }
    const auto* number = front.peek<std::uint64_t>(key);
    return number != nullptr && set(Form::unsigned_parameter, OTF2_PARAMETER_TYPE_UINT64, OTF2_TYPE_UINT64, *number);
}

bool Restorer::restore_instant(const Track& track, Record& record, Front& front) {
    const auto take_string = [&](std::string_view key) {
        const auto* text = front.peek<std::string_view>(key);
        if (text == nullptr || !Vocabulary::is_string(*text)) {
            return false;
        }
        record.values.push_back(draft_.vocabulary.string(*text));
        front.take();
        return true;
    };
    record.form = forms_[record.name];
    record.values.clear();
    switch (static_cast<Form>(record.form)) {
        case Form::none:
            return false;
        case Form::string_parameter:
            return restore_parameter(track, record, front);
        case Form::buffer_flush:
            if (const auto* duration = front.peek<std::int64_t>(duration_key)) {
                record.values.push_back(static_cast<std::uint64_t>(*duration));
                front.take();
            }
            return !record.values.empty();
        case Form::program_begin:
            if (!take_string("program")) {
                record.values.push_back(undefined);
            }
            while (take_string(fmt::format("argument{}", record.values.size()))) {
            }
            return true;
        default:
            return fill_slots(track, record, front, record_forms()[record.form].slots);
    }
}

std::size_t Restorer::restore(Track& track, Record& record, ByteView attributes) {
    Front front(attributes);
    if (record.kind <= trace::Kind::leave) {
        restore_state(track, record, front);
    } else if (record.kind == trace::Kind::instant && !restore_instant(track, record, front)) {
        record.form = 0;
        return 0;
    } else if (record.kind == trace::Kind::counter) {
        // In the set, and in the queue of definitions to write.
        constexpr std::uint64_t recorder_bytes = 128;
        const OTF2_Type type = type_of_counter(record.detail);
        const std::uint32_t metric = draft_.vocabulary.add_metric(record.name, type);
        draft_.share.add(track.metrics.insert(metric).second ? recorder_bytes : 0);
        record.form = static_cast<std::uint8_t>(Form::metric);
        record.values = {metric, type, record.detail.number};
    }
    return front.taken();
}

bool Restorer::gather(Track& track, trace::Location location, const Record& counter, ByteView attributes) {
    MetricGroup& group = track.group;
    if (group.counters.empty()) {
        Front front(attributes);
        std::string_view scope;
        if (const auto* text = front.peek<std::string_view>(scope_key); text != nullptr && !text->empty()) {
            scope = *text;
            front.take();
        }
        const auto* label = front.peek<std::string_view>(metric_key);
        group.metric = label != nullptr
                           ? referred(track, Space::metric, label)
                           : draft_.originals.find_metric(*track.view, location,
                                                          draft_.definitions.names[counter.name].text, scope);
        if (!group.metric || (label != nullptr && (!group.metric->original().is_rival(group.metric->place) ||
                                                   group.metric->original().scope(group.metric->place) != scope))) {
            return false;
        }
        group.time = counter.time;
        group.attributes.clear();
        group.attributes.append(attributes);
        group.taken = front.taken() + (label != nullptr ? 1 : 0);
    }
    if (!group.metric || is_full(group) || counter.time != group.time ||
        as_text(attributes) != as_text(group.attributes)) {
        return false;
    }
    const Original& original = group.metric->original();
    const std::uint64_t member = original.members(group.metric->place)[group.counters.size()];
    if (member == undefined || !is_named(counter.name, original.name(member))) {
        return false;
    }
    group.counters.emplace_back(counter.name, counter.detail);
    return true;
}

bool Restorer::is_full(const MetricGroup& group) {
    return group.metric && group.counters.size() == group.metric->original().members(group.metric->place).size();
}

bool Restorer::restore(const MetricGroup& group, Record& record) {
    if (!group.metric) {
        return false;
    }
    const Original& original = group.metric->original();
    record.values = {group.metric->id()};
    for (std::size_t at = 0; const std::uint64_t place : original.members(group.metric->place)) {
        const std::vector<std::uint64_t>& member = original[place].values;
        const auto value =
            metric_value_of(group.counters[at++].second, static_cast<OTF2_Type>(member[slot::member_type]),
                            scale_of(static_cast<OTF2_Base>(member[slot::member_base]),
                                     static_cast<std::int64_t>(member[slot::member_exponent])));
        if (!value) {
            return false;
        }
        record.values.insert(record.values.end(), {value->type, value->bits});
    }
    record.form = static_cast<std::uint8_t>(Form::metric);
    return true;
}

}  // namespace muster::formats::otf2
