#include <muster/trace/clocks/sync/sync.hpp>

#include <fmt/core.h>

namespace muster::trace {
namespace {

constexpr auto right = Column::Align::right;
constexpr std::array<std::string_view, 5> basis_names{"nothing", "one way", "traffic", "kernel ends", "reference"};

std::string_view name_of(Basis basis) { return basis_names.at(static_cast<std::size_t>(basis)); }

double parts_per_million(double drift) { return std::round(drift * 1e12) / 1e6; }

RankList unplaced(const SyncReport& report, std::optional<Basis> basis = {}) {
    RankList ranks;
    for (const ClockEstimate& clock : report.clocks) {
        if (!clock.uncertainty && basis.value_or(clock.basis) == clock.basis) {
            ranks.push_back(clock.rank);
        }
    }
    return ranks;
}

}  // namespace

void print_clocks(const SyncReport& report, OutputFile& output, const TableOptions& options) {
    Table table(output, {{"rank", right}, {"offset", right}, {"drift_ppm", right}, {"uncertainty", right}, {"basis"}},
                options);
    Rows rows(table);
    for (const ClockEstimate& clock : report.clocks) {
        rows.number(clock.rank);
        rows.exact(seconds_text(clock.offset));
        rows.number(parts_per_million(clock.drift));
        clock.uncertainty ? rows.exact(seconds_text(*clock.uncertainty)) : rows.empty();
        rows.text(name_of(clock.basis));
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

void print_sync_json(const SyncReport& report, OutputFile& output) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().key("messages").number(report.messages);
    json.key("backward_before").number(report.backward_before).key("backward_after").number(report.backward_after);
    json.key("early_collectives_before").number(report.early_collectives_before);
    json.key("jumps")
        .number(report.jumps)
        .key("largest_delay_ns")
        .number(report.largest_delay)
        .key("cycles")
        .number(report.cycles);
    json.key("unplaced").begin_array();
    for (const ClockEstimate& clock : report.clocks) {
        if (!clock.uncertainty) {
            json.number(clock.rank);
        }
    }
    json.end_array().key("ranks").begin_array();
    for (const ClockEstimate& clock : report.clocks) {
        json.begin_object()
            .key("rank")
            .number(clock.rank)
            .key("offset_ns")
            .number(clock.offset)
            .key("offset")
            .string(seconds_text(clock.offset));
        json.key("drift_ppm").number(parts_per_million(clock.drift)).key("uncertainty_ns");
        clock.uncertainty ? json.number(*clock.uncertainty) : json.null();
        json.key("basis").string(name_of(clock.basis)).end_object();
    }
    json.end_array().end_object();
    output.write(as_bytes(text + '\n'));
}

void print_offsets(const SyncReport& report, OutputFile& output, const TableOptions& options) {
    Table table(output, {{"rank"}, {"offset"}, {"at"}}, options);
    Rows rows(table);
    const auto add_row = [&](Rank rank, Time offset, std::optional<Time> at) {
        rows.number(rank);
        rows.exact(seconds_text(offset));
        at ? rows.exact(seconds_text(*at)) : rows.empty();
        rows.end_row();
    };
    for (const ClockEstimate& clock : report.clocks) {
        const auto shift = report.plan.find(clock.rank);
        if (shift == report.plan.end() || shift->second.is_constant()) {
            add_row(clock.rank, clock.offset, std::nullopt);
            continue;
        }
        for (const ClockPoint& point : shift->second.table.points()) {
            add_row(clock.rank, point.offset + shift->second.constant, point.at);
        }
    }
    table.print(rows);
    table.finish();
}

void note_outcome(const Context& context, const SyncReport& report) {
    constexpr std::size_t longest = 200;
    context.note(fmt::format("of {} messages, {} were received before they were sent; now {}", report.messages,
                             report.backward_before, report.backward_after));
    if (const RankList ranks = unplaced(report, Basis::nothing); !ranks.empty()) {
        context.note(fmt::format("nothing ties these ranks to the reference, so they stay as they are: {:.{}}",
                                 ranks.text(), longest));
    }
    if (const RankList ranks = unplaced(report, Basis::bound); !ranks.empty()) {
        context.note(
            fmt::format("the traffic of these ranks does not lead both to the reference and back, so they cannot be "
                        "placed, and move only as far as it demands: {:.{}}",
                        ranks.text(), longest));
    }
    if (report.jumps > 0) {
        context.note(fmt::format(
            "offsets and drifts were not enough: {} events were put off, and none moved by more than {} s for that",
            report.jumps, seconds_text(report.largest_delay)));
    }
    if (report.cycles > 0) {
        context.note(
            fmt::format("messages that close a cycle, so that they must be wrongly matched: {}", report.cycles));
    }
}

}  // namespace muster::trace
