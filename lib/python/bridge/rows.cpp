#include "rows.hpp"

#include <muster/trace/query/answers.hpp>

#include <bit>
#include <charconv>
#include <cmath>
#include <unordered_map>

namespace muster::python {
namespace {

using namespace trace;
using enum Field::Type;

constexpr std::int64_t batch_rows = 65536;
constexpr std::size_t batch_bytes = std::size_t{16} << 20U;

template <class Row>
struct Offer {
    Field field;
    std::function<void(Column&, const Row&)> add;
    bool on_request = false;
};

template <class Row>
using Scan = std::function<void(const std::function<void(const Row&)>&)>;

template <class Row>
std::vector<Offer<Row>> chosen_among(std::vector<Offer<Row>> offers, const std::vector<std::string>& names) {
    if (names.empty()) {
        std::erase_if(offers, [](const Offer<Row>& offer) { return offer.on_request; });
        return offers;
    }
    std::string known;
    std::ranges::for_each(offers, [&](const Offer<Row>& offer) { known += " " + offer.field.name; });
    std::vector<Offer<Row>> chosen;
    for (const std::string& name : names) {
        const auto found =
            std::ranges::find_if(offers, [&](const Offer<Row>& offer) { return offer.field.name == name; });
        if (found == offers.end()) {
            throw Error(Fault::usage, "there is no column '" + name + "'", "these rows have" + known);
        }
        chosen.push_back(*found);
    }
    return chosen;
}

template <class Row>
Table table_of(std::vector<Offer<Row>> offers, const RowChoice& choice, Scan<Row> scan) {
    Table table;
    offers = chosen_among(std::move(offers), choice.columns);
    Batch empty;
    for (const Offer<Row>& offer : offers) {
        table.fields.push_back(offer.field);
        empty.emplace_back(offer.field.type);
    }
    table.produce = [offers = std::move(offers), scan = std::move(scan),
                     empty](const std::function<void(Batch)>& emit) {
        Batch batch = empty;
        scan([&](const Row& row) {
            std::size_t bytes = 0;
            for (std::size_t at = 0; at < offers.size(); ++at) {
                offers[at].add(batch[at], row);
                bytes += batch[at].size_in_bytes();
            }
            if (batch.front().length() == batch_rows || bytes > batch_bytes) {
                emit(std::exchange(batch, empty));
            }
        });
        if (batch.front().length() > 0) {
            emit(std::move(batch));
        }
    };
    return table;
}

Field coded(std::string name, const Coding& coding) { return {std::move(name), int32, true, coding.dictionary}; }

void add_if(bool applies, Column& column, auto number) { applies ? column.add(number) : column.add_null(); }

void add_attributes(Column& column, ByteView attributes) {
    attributes.empty() ? column.add_null() : column.add_text(attributes_text(attributes));
}

// Those that events and states have in common.
template <class Row>
Offer<Row> offer_of(std::string_view name, const CodedTrace& source) {
    const std::vector<LocationInfo>& locations = source.trace.definitions().locations;
    const auto add_thread_name = [&](Column& column, const Row& row) {
        source.threads.add(
            column, std::ranges::lower_bound(locations, row.location, {}, &LocationInfo::location) - locations.begin());
    };
    const std::vector<Offer<Row>> all{
        {{"rank", int32}, [](Column& column, const Row& row) { column.add(row.location.rank); }},
        {{"thread", uint32}, [](Column& column, const Row& row) { column.add(row.location.thread); }},
        {coded("name", source.names), [&](Column& column, const Row& row) { source.names.add(column, row.name); }},
        {{"attrs", text, true}, [](Column& column, const Row& row) { add_attributes(column, row.attributes); }},
        {coded("category", source.categories),
         [&](Column& column, const Row& row) { source.categories.add(column, row.name); }, true},
        {coded("thread_name", source.threads), add_thread_name, true}};
    return *std::ranges::find_if(all, [&](const Offer<Row>& offer) { return offer.field.name == name; });
}

// An event in its slice.
struct EventView {
    Time time;
    Location location;
    Kind kind;
    NameId name;
    const Detail* detail;
    ByteView attributes;
};

// It holds every value of all three types.
long double value_of(const Detail& counter) {
    const auto type = static_cast<CounterType>(counter.variant);
    if (type == CounterType::float64) {
        return std::bit_cast<double>(counter.number);
    }
    return type == CounterType::int64 ? static_cast<long double>(std::bit_cast<std::int64_t>(counter.number))
                                      : static_cast<long double>(counter.number);
}

std::string value_text(const Detail& counter) {
    const long double value = value_of(counter);
    std::array<char, 32> digits{};
    const std::to_chars_result written =
        static_cast<CounterType>(counter.variant) == CounterType::float64
            ? std::to_chars(digits.begin(), digits.end(), static_cast<double>(value))
            : std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 0);
    return {digits.begin(), written.ptr};
}

void add_value(Column& column, const EventView& row) {
    if (row.kind != Kind::counter) {
        return column.add_null();
    }
    const long double value = value_of(*row.detail);
    if (static_cast<double>(value) != value && !std::isnan(value)) {
        throw Error(Fault::usage, "the column 'value' is a float64, which would round " + value_text(*row.detail),
                    "choose the columns, with 'value_text' in its place");
    }
    column.add(static_cast<double>(value));
}

void scan_events(const Trace& trace, const Filter& filter, const std::function<void(const EventView&)>& visit) {
    if (filter.depth) {
        Seeker seeker(trace);
        return find_events(seeker, filter, {.time = earliest_time, .count = UINT64_MAX}, [&](const EventRow& row) {
            visit({row.time, row.location, row.kind, row.name, &row.detail, row.attributes});
        });
    }
    // Not through `for_each_slice`, whose threads would be held up for as long as Python does not read on.
    for (const StreamPointer stream = select_events(trace, filter); const SliceTask task = stream->next();) {
        const SlicePointer slice = task();
        for (const Position at : time_order(*slice)) {
            const Event& event = slice->events[at.event];
            visit({event.time, slice->runs[at.run].location, event.kind(), event.name, &slice->detail(event),
                   slice->attributes(event)});
        }
    }
}

}  // namespace

Coding::Coding(const std::vector<std::string>& by_id) {
    Column texts(Field::Type::text);
    std::unordered_map<std::string_view, std::int32_t> known{{"", -1}};
    for (const std::string& own : by_id) {
        const auto [entry, is_new] = known.try_emplace(own, static_cast<std::int32_t>(texts.length()));
        if (is_new) {
            texts.add_text(own);
        }
        codes.push_back(entry->second);
    }
    dictionary = std::make_shared<Column>(std::move(texts));
}

Table events_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice) {
    using Row = EventView;
    const auto shared = [&](const char* name) { return offer_of<Row>(name, *source); };
    const Coding kinds({kind_names.begin(), kind_names.end()});
    const Coding operations({operation_names.begin(), operation_names.end()});
    return table_of<Row>(
        {{{"time"}, [](Column& column, const Row& row) { column.add(row.time); }},
         shared("rank"),
         shared("thread"),
         {coded("kind", kinds),
          [](Column& column, const Row& row) { column.add(static_cast<std::int32_t>(row.kind)); }},
         shared("name"),
         {{"peer", int32, true},
          [](Column& column, const Row& row) { add_if(row.detail->peer >= 0, column, row.detail->peer); }},
         {{"tag", int32, true},
          [](Column& column, const Row& row) {
              const std::int32_t tag = row.kind == Kind::flow ? row.detail->variant : row.detail->tag;
              add_if(tag >= 0, column, tag);
          }},
         {{"bytes", int64, true},
          [](Column& column, const Row& row) { add_if(row.detail->bytes >= 0, column, row.detail->bytes); }},
         {coded("comm", source->communicators),
          [source](Column& column, const Row& row) { source->communicators.add(column, row.detail->communicator); }},
         {{"value", float64, true}, add_value},
         {{"value_text", text, true},
          [](Column& column, const Row& row) {
              row.kind == Kind::counter ? column.add_text(value_text(*row.detail)) : column.add_null();
          },
          true},
         shared("attrs"),
         {{"seq", uint64, true},
          [](Column& column, const Row& row) {
              add_if(is_communication(row.kind) || row.kind == Kind::flow, column, row.detail->number);
          },
          true},
         {coded("op", operations),
          [](Column& column, const Row& row) {
              add_if(row.kind == Kind::collective, column, std::int32_t{row.detail->variant});
          },
          true},
         {{"begin", int64, true},
          [](Column& column, const Row& row) {
              add_if(row.kind == Kind::collective, column, static_cast<std::uint64_t>(row.time) - row.detail->lead);
          },
          true},
         shared("category"),
         shared("thread_name")},
        choice, [source, filter = choice.filter](const auto& visit) { scan_events(source->trace, filter, visit); });
}

Table states_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice) {
    using Row = StateRow;
    const auto shared = [&](const char* name) { return offer_of<Row>(name, *source); };
    const Time last = source->trace.summary()->total().last;
    const auto duration_of = [last](const Row& row) {
        return static_cast<std::uint64_t>(row.end.value_or(last)) - static_cast<std::uint64_t>(row.start);
    };
    return table_of<Row>(
        {{{"start"}, [](Column& column, const Row& row) { column.add(row.start); }},
         {{"end"}, [last](Column& column, const Row& row) { column.add(row.end.value_or(last)); }},
         {{"duration"}, [duration_of](Column& column, const Row& row) { column.add(duration_of(row)); }},
         shared("rank"),
         shared("thread"),
         {{"depth", int32}, [](Column& column, const Row& row) { column.add(static_cast<std::int32_t>(row.depth)); }},
         shared("name"),
         shared("attrs"),
         shared("category"),
         shared("thread_name")},
        choice, [source, choice, duration_of](const auto& visit) {
            for_each_state(source->trace, choice.filter, [&](const Row& row) {
                if (duration_of(row) >= choice.least_duration) {
                    visit(row);
                }
            });
        });
}

Table messages_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice) {
    using Row = MessageRow;
    return table_of<Row>(
        {{{"sent"}, [](Column& column, const Row& row) { column.add(row.sent); }},
         {{"received"}, [](Column& column, const Row& row) { column.add(row.received); }},
         {{"sender", int32}, [](Column& column, const Row& row) { column.add(row.key.sender); }},
         {{"receiver", int32}, [](Column& column, const Row& row) { column.add(row.key.receiver); }},
         {{"tag", int32, true}, [](Column& column, const Row& row) { add_if(row.key.tag >= 0, column, row.key.tag); }},
         {{"bytes", int64, true}, [](Column& column, const Row& row) { add_if(row.bytes >= 0, column, row.bytes); }},
         {coded("comm", source->communicators),
          [source](Column& column, const Row& row) { source->communicators.add(column, row.key.communicator); }},
         {{"seq", uint64}, [](Column& column, const Row& row) { column.add(row.key.sequence); }, true}},
        choice, [source, filter = choice.filter](const auto& visit) {
            Seeker seeker(source->trace);
            find_messages(seeker, filter, {.time = earliest_time, .count = UINT64_MAX}, visit);
        });
}

}  // namespace muster::python
