#include <muster/trace/query/difference.hpp>

#include <muster/base/text/number_text.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/query/event_scan.hpp>

#include <bit>
#include <map>

namespace muster::trace {
namespace {

constexpr std::array<std::string_view, 11> columns{"time", "rank",  "thread", "kind",  "name", "peer",
                                                   "tag",  "bytes", "comm",   "value", "attrs"};

std::string value_text(const EventRow& row) {
    const std::uint64_t bits = row.detail.number;
    const auto type = row.kind == Kind::flow ? CounterType::uint64 : static_cast<CounterType>(row.detail.variant);
    std::string text;
    if (row.kind < Kind::counter) {
        return text;
    }
    if (type == CounterType::float64) {
        append_number(text, std::bit_cast<double>(bits));
        return text;
    }
    return type == CounterType::int64 ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

std::array<std::string, columns.size()> cells_of(const EventRow& row, const Definitions& definitions) {
    const auto if_known = [](std::int64_t number) { return number < 0 ? "" : std::to_string(number); };
    return {seconds_text(row.time),
            std::to_string(row.location.rank),
            std::to_string(row.location.thread),
            std::string(kind_names[static_cast<std::size_t>(row.kind)]),
            definitions.names[row.name].text,
            if_known(row.detail.peer),
            if_known(row.kind == Kind::flow ? row.detail.variant : row.detail.tag),
            if_known(row.detail.bytes),
            definitions.communicators[row.detail.communicator].key,
            value_text(row),
            row.attributes.empty() ? "" : attributes_text(row.attributes)};
}

// Enough for equal rows, and far quicker than their text.
bool are_alike(const EventRow& a, const Definitions& of_a, const EventRow& b, const Definitions& of_b) {
    const auto plain = [](const EventRow& row) {
        const bool has_value = row.kind >= Kind::counter;
        return std::tuple(row.time, row.location, row.kind, row.detail.peer, row.detail.tag, row.detail.bytes,
                          has_value ? row.detail.number : 0, has_value ? row.detail.variant : 0);
    };
    return plain(a) == plain(b) && of_a.names[a.name].text == of_b.names[b.name].text && a.attributes == b.attributes &&
           of_a.communicators[a.detail.communicator].key == of_b.communicators[b.detail.communicator].key;
}

}  // namespace

std::optional<Difference> first_difference(const Trace& first, const Trace& second) {
    constexpr std::uint64_t progress_step = 1U << 16U;
    Seeker in_first(first);
    Seeker in_second(second);
    EventScan of_first(in_first, {});
    EventScan of_second(in_second, {});
    EventRow a;
    EventRow b;
    for (std::uint64_t row = 1;; ++row) {
        const bool has_a = of_first.next(a);
        const bool has_b = of_second.next(b);
        if (!has_a && !has_b) {
            return std::nullopt;
        }
        if (row % progress_step == 0) {
            first.context().progress(row, first.event_count());
        }
        if (has_a && has_b && are_alike(a, first.definitions(), b, second.definitions())) {
            continue;
        }
        const auto of_a = cells_of(a, first.definitions());
        const auto of_b = cells_of(b, second.definitions());
        if (has_a != has_b || of_a != of_b) {
            Difference difference{.row = row};
            for (std::size_t column = 0; column < columns.size(); ++column) {
                difference.cells.push_back({.column = columns[column],
                                            .first = has_a ? std::optional(of_a[column]) : std::nullopt,
                                            .second = has_b ? std::optional(of_b[column]) : std::nullopt});
            }
            return difference;
        }
    }
}

}  // namespace muster::trace
