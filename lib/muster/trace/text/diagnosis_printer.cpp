#include <muster/trace/text/diagnosis_printer.hpp>

#include <muster/trace/text/cells.hpp>
#include <muster/trace/text/verdict.hpp>

namespace muster::trace {
namespace {

// The texts of one rank's row. What does not apply is empty.
struct StandingTexts {
    StandingTexts(const Standing& one, const Definitions& definitions)
        : state(fate_names.at(static_cast<std::size_t>(one.fate))),
          call(definitions.names[one.is_in_call ? one.call : 0].text),
          last_call(definitions.names[one.is_in_call ? 0 : one.call].text),
          on(&definitions.communicators[one.awaited.communicator]),
          has_duration(one.call != 0 && one.fate != Fate::finished) {
        if (one.waits_for) {
            // A receive from any source waits for the others.
            const bool is_any = one.waits_for_any && one.awaited.peer == unknown;
            std::ranges::remove_copy(*one.waits_for, std::back_inserter(waits_for), is_any ? one.rank : unknown);
        }
    }

    std::string_view state;
    std::string_view call;
    std::string_view last_call;
    const Communicator* on;
    bool has_duration;
    std::vector<Rank> waits_for;
};

void add_standing_cell(Rows& rows, std::size_t column, const Standing& one, const StandingTexts& texts) {
    enum : std::uint8_t { rank, state, call, duration, waits_for, peer, tag, comm, site, last_call, function };
    switch (column) {
        case rank:
            return rows.number(one.rank);
        case state:
            return rows.text(texts.state);
        case call:
        case last_call:
            return add_text(rows, column == call ? texts.call : texts.last_call);
        case duration:
            return texts.has_duration ? add_time(rows, one.until, one.since) : rows.empty();
        case waits_for:
            return add_text(rows, RankList(texts.waits_for).text());
        case peer:
        case tag:
            return add_if_known(rows, column == peer ? one.awaited.peer : one.awaited.tag);
        case comm:
            return add_text(rows, texts.on->name.empty() ? texts.on->key : texts.on->name);
        default:
            return add_text(rows, column == site ? one.site : one.function);
    }
}

void write_ranks(JsonWriter& json, std::string_view key, std::span<const Rank> ranks) {
    json.key(key).begin_array();
    for (const Rank rank : ranks) {
        json.number(rank);
    }
    json.end_array();
}

void write_standing(JsonWriter& json, const Standing& one, const StandingTexts& texts) {
    const auto text = [&](std::string_view key, std::string_view value) {
        value.empty() ? json.key(key).null() : json.key(key).string(value);
    };
    const auto number = [&](std::string_view key, bool is_known, auto value) {
        is_known ? json.key(key).number(value) : json.key(key).null();
    };
    json.begin_object().key("rank").number(one.rank);
    text("state", texts.state);
    text("call", texts.call);
    number("duration_ns", texts.has_duration, one.duration());
    write_ranks(json, "waits_for", texts.waits_for);
    number("peer", one.awaited.peer != unknown, one.awaited.peer);
    number("tag", one.awaited.tag != unknown, one.awaited.tag);
    text("comm", texts.on->key);
    text("comm_name", texts.on->name);
    text("site", one.site);
    text("function", one.function);
    text("last_call", texts.last_call);
    json.end_object();
}

constexpr std::size_t printed_bytes = std::size_t{1} << 18U;

}  // namespace

TableStyle print_standings(const Diagnosis& diagnosis, const Definitions& definitions, OutputFile& output,
                           const TableOptions& options) {
    Table table(output,
                {Column::of_numbers("rank"),
                 {.name = "state"},
                 Column::of_text("call"),
                 Column::of_floats("duration"),
                 Column::of_text("waits_for"),
                 Column::of_numbers("peer", 1),
                 Column::of_numbers("tag"),
                 Column::of_text("comm"),
                 Column::of_text("site"),
                 Column::of_text("last_call", 2),
                 {.name = "function", .on_request = true}},
                options);
    Rows rows(table);
    for (const Standing& one : diagnosis.standings) {
        const StandingTexts texts(one, definitions);
        for (const std::size_t column : table.chosen()) {
            add_standing_cell(rows, column, one, texts);
        }
        rows.end_row();
        if (rows.size_in_bytes() > printed_bytes) {
            table.print(std::exchange(rows, Rows(table)));
        }
    }
    table.print(rows);
    table.finish();
    return table.style();
}

void print_diagnosis_json(const Diagnosis& diagnosis, const Definitions& definitions, OutputFile& output) {
    std::string text;
    JsonWriter json(text);
    write_ranks(json.begin_object(), "culprits", diagnosis.culprits);
    json.key("verdict").string(verdict_of(diagnosis, definitions)).key("ranks").begin_array();
    for (const Standing& one : diagnosis.standings) {
        write_standing(json, one, StandingTexts(one, definitions));
        if (text.size() > printed_bytes) {
            output.write(as_bytes(text));
            text.clear();
        }
    }
    json.end_array().end_object();
    output.write(as_bytes(text + '\n'));
}

}  // namespace muster::trace
