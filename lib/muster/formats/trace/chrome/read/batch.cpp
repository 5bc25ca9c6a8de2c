#include <muster/formats/trace/chrome/read/batch.hpp>

#include <muster/container/checksum.hpp>
#include <muster/formats/trace/chrome/common/fields.hpp>
#include <muster/formats/trace/chrome/common/roles.hpp>
#include <muster/formats/trace/chrome/read/accounting.hpp>
#include <muster/formats/trace/chrome/read/entry.hpp>

#include <charconv>

namespace muster::formats::chrome {
namespace {

using trace::CounterType;
using trace::Kind;
using Type = Record::Type;

// Decimal or hexadecimal; any other text is hashed.
std::uint64_t number_of_id(std::string_view id) {
    const bool is_hex = id.starts_with("0x") || id.starts_with("0X");
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(id.begin() + (is_hex ? 2 : 0), id.end(), number, is_hex ? 16 : 10);
    return error == std::errc() && end == id.end() ? number : container::checksum(as_bytes(id));
}

struct CounterValue {
    CounterType type;
    std::uint64_t bits;
};

std::optional<CounterValue> counter_value(const trace::AttributeValue& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        const auto number = json::number_in(*text);
        return number ? counter_value(*number) : std::nullopt;
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return CounterValue{CounterType::float64, std::bit_cast<std::uint64_t>(*real)};
    }
    if (const auto* large = std::get_if<std::uint64_t>(&value)) {
        return CounterValue{CounterType::uint64, *large};
    }
    const auto* small = std::get_if<std::int64_t>(&value);
    return small != nullptr ? std::optional(CounterValue{CounterType::int64, static_cast<std::uint64_t>(*small)})
                            : std::nullopt;
}

struct BoundFlow {
    std::uint64_t id;
    trace::FlowPhase phase;
};

// The flow that a slice has as its fields "bind_id", "flow_in" and "flow_out".
std::optional<BoundFlow> bound_flow(const Fields& fields) {
    const trace::AttributeValue id = fields["bind_id"];
    const auto* text = std::get_if<std::string_view>(&id);
    const std::optional<std::uint64_t> number = text != nullptr ? number_of_id(*text) : as_integer<std::uint64_t>(id);
    const auto is_set = [&](std::string_view key) {
        const trace::AttributeValue value = fields[key];
        const bool* truth = std::get_if<bool>(&value);
        return truth != nullptr ? *truth : as_integer<std::int64_t>(value).value_or(0) != 0;
    };
    const bool comes_in = number && is_set("flow_in");
    const bool goes_out = number && is_set("flow_out");
    if (!comes_in && !goes_out) {
        return std::nullopt;
    }
    using enum trace::FlowPhase;
    return BoundFlow{.id = *number, .phase = !comes_in ? start : goes_out ? step : end};
}

// Makes records of entries. Each thread keeps one, for the sake of its buffers.
class BatchParser {
public:
    Batch parse(std::string_view entries, BlockStore* store) {
        batch_ = {};
        records_.clear();
        payloads_.clear();
        text_.assign(1, '[').append(entries).append(1, ']').append(simdjson::SIMDJSON_PADDING, '\0');
        simdjson::ondemand::document document = parser_.iterate(text_.data(), entries.size() + 2, text_.size());
        for (auto item : document.get_array()) {
            if (entry_.read(item.get_object())) {
                add_entry();
            }
        }
        if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
            malformed("a bracket closes nothing");
        }
        if (store != nullptr && !records_.empty()) {
            batch_.run = sorted_run(*store);
            batch_.records = records_.size();
        }
        return std::move(batch_);
    }

private:
    struct Unsorted {
        Record record;
        std::size_t payload_offset;
    };

    RecordRun sorted_run(BlockStore& store) {
        order_.clear();
        for (const Unsorted& item : records_) {
            order_.push_back(&item);
            // A flow often follows its slice, and is then all that is out of order.
            if (order_.size() > 1 && item.record.order() < order_.end()[-2]->record.order()) {
                std::swap(order_.back(), order_.end()[-2]);
            }
        }
        const auto order_of = [](const Unsorted* item) { return item->record.order(); };
        if (!std::ranges::is_sorted(order_, {}, order_of)) {
            std::ranges::stable_sort(order_, {}, order_of);
        }
        RunWriter writer(store);
        for (const Unsorted* item : order_) {
            Record record = item->record;
            record.payload = {payloads_.data() + item->payload_offset, record.payload.size()};
            writer.add(record);
        }
        return writer.finish();
    }

    void add(Type type, std::uint64_t number, std::uint8_t variant, std::string_view name, ByteView payload) {
        add(type, number, variant, batch_.names.id_of(name, entry_.text.category), payload);
    }

    void add(Type type, std::uint64_t number, std::uint8_t variant, trace::NameId name, ByteView payload) {
        const Entry::Texts& text = entry_.text;
        if (payload.size() > trace::max_attributes_size) {
            malformed("attributes of {} bytes are past the limit of {}", payload.size(), trace::max_attributes_size);
        }
        const bool is_async = type >= Type::async_begin && type <= Type::async_end;
        const std::uint32_t track = is_async ? batch_.tracks.id_of(text.pid, async_mark + std::string(text.category))
                                             : batch_.tracks.id_of(text.pid, text.tid);
        records_.push_back({.record = {.time = time_.nanoseconds,
                                       .number = number,
                                       .position = records_.size(),
                                       .payload = payload,
                                       .track = track,
                                       .name = name,
                                       .type = type,
                                       .variant = variant},
                            .payload_offset = payloads_.size()});
        payloads_.append(payload);
    }

    void add(Type type, std::uint64_t number = 0, std::uint8_t variant = 0) {
        if (type != Type::flow && type != Type::async_end) {
            entry_.keep("id", entry_.text.id);
        }
        entry_.keep_extras();
        const bool can_have_flow =
            !entry_.extras.bytes().empty() &&
            (type == Type::slice || type == Type::begin || type == Type::async_begin || type == Type::async_instant);
        const std::optional<BoundFlow> flow = can_have_flow ? bound_flow(Fields(entry_.extras)) : std::nullopt;
        if (!flow) [[likely]] {
            return add(type, number, variant, entry_.text.name, entry_.arguments);
        }
        // Hashed, to be none of the ids of the other flows.
        composed_.clear();
        put(composed_, container::checksum(bytes_in(std::array{flow->id})));
        put(composed_, flow->phase);
        composed_.append(entry_.arguments.bytes());
        add(type, number, variant | Record::has_flow, entry_.text.name, composed_);
    }

    void add_entry() {
        const Entry::Texts& text = entry_.text;
        if (!is_given(text.phase)) {
            malformed("\"ph\" is missing");
        }
        account_for_fields(entry_, batch_.account);
        const char phase = text.phase.size() == 1 ? text.phase[0] : '?';
        if (phase == 'M') {
            return add_metadata();
        }
        time_ = time_in(text.time, "ts", batch_.account);
        if (is_given(text.role)) {
            return add_by_role();
        }
        switch (phase) {
            case 'X':
                return add_slice();
            case 'B':
                return add(Type::begin);
            case 'E':
                return add(Type::end, 0, is_given(text.name) ? 1 : 0);
            case 'i':
            case 'I':
                entry_.keep("s", text.instant_scope == "t" ? std::string_view() : text.instant_scope);
                return add(Type::instant, 0, text.instant_scope.empty() || text.instant_scope == "t" ? 1 : 0);
            case 'C':
                return add_counters();
            case 's':
            case 't':
            case 'f':
                if (phase == 'f' && is_given(text.id) && text.binding != "e" && !binds_to_next(entry_.arguments)) {
                    entry_.keep(viewer::binding_key, viewer::name_of(viewer::Binding::next));
                }
                return is_given(text.id)
                           ? add(Type::flow, scoped_id(), static_cast<std::uint8_t>(flow_phases.find(phase)))
                           : add_unknown();
            case 'b':
                return add_async(Type::async_begin);
            case 'n':
                return add_async(Type::async_instant);
            case 'e':
                return add_async(Type::async_end);
            default:
                return add_unknown();
        }
    }

    void add_unknown() {
        const Entry::Texts& text = entry_.text;
        entry_.keep("ph", text.phase);
        entry_.keep("dur", text.duration);
        entry_.keep("s", text.instant_scope);
        entry_.keep("bp", text.binding);
        entry_.keep("scope", text.id_scope);
        add(Type::instant);
    }

    // Nothing if it is negative.
    std::optional<std::uint64_t> length() {
        if (!is_given(entry_.text.duration)) {
            return Record::unfinished;
        }
        const RoundedTime duration = time_in(entry_.text.duration, "dur", batch_.account);
        if (duration.nanoseconds < 0) {
            return std::nullopt;
        }
        const std::uint64_t length = rounded_length(time_, duration);
        if (length > INT64_MAX || length >= trace::distance(time_.nanoseconds, trace::latest_time)) {
            malformed("the slice ends after more than 292 years");
        }
        return length;
    }

    void add_slice() {
        if (const std::optional<std::uint64_t> found = length()) {
            return add(Type::slice, *found);
        }
        ++batch_.negative_durations;
        add_unknown();
    }

    [[nodiscard]] std::uint64_t scoped_id(std::string_view category = {}) const {
        const Entry::Texts& text = entry_.text;
        const std::uint64_t id = number_of_id(text.id);
        if (category.empty() && text.id_scope.empty() && !text.id_is_local) {
            return id;
        }
        Bytes key;
        put(key, id);
        put_string(key, category);
        put_string(key, text.id_scope);
        put_string(key, text.id_is_local ? text.pid : "");
        return container::checksum(key);
    }

    void add_async(Type type) {
        add(type, scoped_id(entry_.text.category), type == Type::async_end && !entry_.text.name.empty() ? 1 : 0);
    }

    // What is no number stays behind in an instant.
    void add_counters() {
        const Entry::Texts& text = entry_.text;
        const std::string stem = is_given(text.id) ? fmt::format("{}[{}]", text.name, text.id) : std::string(text.name);
        trace::Attributes others;
        for (trace::AttributeReader reader(entry_.arguments); reader.next();) {
            if (const std::optional<CounterValue> value = counter_value(reader.value())) {
                add(Type::counter, value->bits, static_cast<std::uint8_t>(value->type),
                    reader.key() == "value" ? stem : fmt::format("{} {}", stem, reader.key()), entry_.extras);
            } else {
                others.add(reader.key(), reader.value());
            }
        }
        if (!others.bytes().empty() || entry_.arguments.bytes().empty()) {
            entry_.arguments = std::move(others);
            add_unknown();
        }
    }

    void add_metadata() {
        using Topic = Label::Topic;
        const Entry::Texts& text = entry_.text;
        const Fields fields(entry_.arguments);
        Label label{
            .pid = std::string(text.pid), .tid = std::string(text.tid), .text = std::string(fields.text("name"))};
        if (text.role == role::location) {
            label.topic = Topic::location;
            label.location = {.rank = fields.integer<trace::Rank>("rank", {}, 0, trace::max_rank),
                              .thread = fields.integer<std::uint32_t>("thread")};
            label.text = fields.text("location");
            label.host = fields.text("host");
        } else if (text.name == "process_name" || text.name == "thread_name") {
            label.topic = text.name == "process_name" ? Topic::process_name : Topic::thread_name;
        } else if (text.name == "process_labels") {
            label.topic = Topic::process_labels;
            label.text = fields.text("labels");
        } else if (text.name == "process_sort_index" || text.name == "thread_sort_index") {
            label.topic = text.name == "process_sort_index" ? Topic::process_order : Topic::thread_order;
            label.order = as_integer<std::int64_t>(fields["sort_index"]).value_or(INT64_MAX);
        } else {
            return;
        }
        batch_.labels.push_back(std::move(label));
    }

    void add_by_role() {
        const std::string_view own = entry_.text.role;
        if (role::is_state(own)) {
            return add_own_state(number_of_id(own), length());
        }
        if (own == role::arrow) {
            return;
        }
        const auto* counter = std::ranges::find(role::counters, own);
        if (counter != role::counters.end()) {
            return add_typed_counter(static_cast<CounterType>(counter - role::counters.begin()));
        }
        const auto kind = static_cast<Kind>(std::ranges::find(trace::kind_names, own) - trace::kind_names.begin());
        if (is_communication(kind)) {
            return add_communication(kind);
        }
        trace::check_attributes(entry_.arguments);
        const std::size_t flow_phase = entry_.text.phase.size() == 1 ? flow_phases.find(entry_.text.phase) : SIZE_MAX;
        if (kind == Kind::leave) {
            add(Type::stray_leave);
        } else if (kind == Kind::enter) {
            add_own_state(0, Record::unfinished);
        } else if (kind == Kind::instant) {
            add(Type::instant, 0, 0, entry_.text.name, entry_.arguments);
            add_folded_flow();
        } else if (kind == Kind::flow && flow_phase < flow_phases.size()) {
            add(Type::own_flow, scoped_id(), static_cast<std::uint8_t>(flow_phase), entry_.text.name, entry_.arguments);
        } else {
            malformed("\"muster\" has a value that this release does not know");
        }
    }

    // Where the leave has attributes, "args" has them too, for viewers.
    void add_own_state(std::uint64_t place, std::optional<std::uint64_t> length) {
        if (!length) {
            malformed("\"dur\" is negative");
        }
        const Fields extras(entry_.extras);
        const ByteView of_leave = extras.inner("leave").bytes();
        const ByteView of_enter = of_leave.empty() ? entry_.arguments.bytes() : extras.inner("enter").bytes();
        if (!of_leave.empty()) {
            trace::check_attributes(of_leave);
            trace::check_attributes(of_enter);
        }
        composed_.clear();
        put_varint(composed_, place);
        put_blob(composed_, of_leave);
        composed_.append(of_enter);
        add(Type::own_state, *length, 0, entry_.text.name, composed_);
        add_folded_flow();
    }

    void add_folded_flow() {
        const Fields extras(entry_.extras);
        if (const std::optional<BoundFlow> flow = extras.bytes().empty() ? std::nullopt : bound_flow(extras)) {
            const viewer::FlowHints hints{.binding = viewer::Binding::own,
                                          .tie = extras.integer<std::uint32_t>(viewer::tie_key, 0)};
            add(Type::own_flow, flow->id ^ bind_id_mask, static_cast<std::uint8_t>(flow->phase),
                batch_.names.id_of("", ""), hints.attributes());
        }
    }

    void add_typed_counter(CounterType type) {
        const Fields fields(entry_.arguments);
        std::optional<CounterValue> value = counter_value(fields["value"]);
        if (!value) {
            malformed("\"value\" is not a number");
        }
        const auto as_signed = static_cast<std::int64_t>(value->bits);
        if (type == CounterType::float64 && value->type != type) {
            const double real =
                value->type == CounterType::int64 ? static_cast<double>(as_signed) : static_cast<double>(value->bits);
            value = {type, std::bit_cast<std::uint64_t>(real)};
        } else if (type == CounterType::uint64 && value->type == CounterType::int64 && as_signed >= 0) {
            value->type = type;
        }
        const ByteView attributes = Fields(entry_.extras).inner("attrs").bytes();
        trace::check_attributes(attributes);
        add(Type::counter, value->bits, static_cast<std::uint8_t>(value->type), entry_.text.name, attributes);
    }

    void add_communication(Kind kind) {
        const Fields fields(entry_.arguments);
        trace::Detail detail;
        detail.bytes = fields.integer<std::int64_t>("bytes", trace::unknown, trace::unknown);
        detail.peer = fields.integer<trace::Rank>(is_message(kind) ? "peer" : "root", trace::unknown, trace::unknown,
                                                  trace::max_rank);
        if (is_message(kind)) {
            detail.tag = fields.integer<std::int32_t>("tag", trace::unknown, trace::unknown);
        } else {
            detail.variant = static_cast<std::uint8_t>(trace::operation_of(fields.text("op")));
            detail.lead = fields.integer<std::uint64_t>("duration_ns", 0);
        }
        const std::string_view communicator = fields.text("comm");
        if (!batch_.communicators.contains(communicator)) {
            batch_.communicators.emplace(communicator);
        }
        const ByteView attributes = fields.inner("attrs").bytes();
        trace::check_attributes(attributes);
        composed_.clear();
        put_signed(composed_, detail.bytes);
        put_signed(composed_, detail.peer);
        put_signed(composed_, detail.tag);
        put(composed_, detail.variant);
        put_varint(composed_, detail.lead);
        put_string(composed_, communicator);
        composed_.append(attributes);
        add(Type::communication, fields.integer<std::uint64_t>("seq"), static_cast<std::uint8_t>(kind),
            is_message(kind) || fields.has("name") ? fields.text("name") : entry_.text.name, composed_);
    }

    simdjson::ondemand::parser parser_;
    std::string text_;
    Entry entry_;
    RoundedTime time_{0};
    Batch batch_;
    std::vector<Unsorted> records_;
    std::vector<const Unsorted*> order_;
    Bytes payloads_;
    Bytes composed_;
};

}  // namespace

std::uint32_t PairTable::id_of(std::string_view first, std::string_view second) {
    if (latest_ < entries_.size() && entries_[latest_].first == first && entries_[latest_].second == second) {
        return latest_;
    }
    if (2 * entries_.size() >= slots_.size()) {
        slots_.assign(std::max<std::size_t>(2 * slots_.size(), 16), 0);
        for (std::uint32_t id = 0; id < entries_.size(); ++id) {
            std::size_t slot = entries_[id].hash;
            while (slots_[slot & (slots_.size() - 1)] != 0) {
                ++slot;
            }
            slots_[slot & (slots_.size() - 1)] = id + 1;
        }
    }
    const std::size_t hash = container::checksum(as_bytes(first)) + 3 * container::checksum(as_bytes(second));
    for (std::size_t slot = hash;; ++slot) {
        std::uint32_t& held = slots_[slot & (slots_.size() - 1)];
        if (held == 0) {
            entries_.push_back({.first = std::string(first), .second = std::string(second), .hash = hash});
            held = static_cast<std::uint32_t>(entries_.size());
        }
        if (const Entry& entry = entries_[held - 1];
            entry.hash == hash && entry.first == first && entry.second == second) {
            return latest_ = held - 1;
        }
    }
}

Communication read_communication(const Record& record) {
    ByteReader reader(record.payload);
    Communication result{.detail = {.number = record.number}};
    result.detail.bytes = reader.signed_varint();
    result.detail.peer = static_cast<trace::Rank>(reader.signed_varint());
    result.detail.tag = static_cast<std::int32_t>(reader.signed_varint());
    result.detail.variant = reader.get<std::uint8_t>();
    result.detail.lead = reader.varint();
    result.communicator = reader.string();
    result.attributes = reader.bytes(reader.remaining());
    return result;
}

Batch parse_batch(std::string_view entries, BlockStore* store) {
    thread_local const auto parser = std::make_unique<BatchParser>();
    Account account;
    Batch batch = parse_text(entries, account, [&](std::string_view text) { return parser->parse(text, store); });
    batch.account.include(account);
    return batch;
}

}  // namespace muster::formats::chrome
