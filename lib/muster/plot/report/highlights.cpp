#include <muster/plot/report/highlights.hpp>

#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/text/findings.hpp>

#include <fmt/core.h>

namespace muster::plot {
namespace {

using trace::Total;

// One row, by the names of its columns.
class NamedCells {
public:
    NamedCells(const std::vector<Column>& columns, const std::vector<trace::Cell>& cells)
        : columns_(&columns), cells_(&cells) {}

    [[nodiscard]] std::string text(std::string_view column) const { return trace::brief(text_of(at(column))); }
    [[nodiscard]] Total time(std::string_view column) const {
        const auto* const duration = std::get_if<trace::Duration>(&at(column));
        return duration != nullptr ? duration->nanoseconds : 0;
    }

private:
    [[nodiscard]] const trace::Cell& at(std::string_view column) const {
        return cells_->at(std::ranges::find(*columns_, column, &Column::name) - columns_->begin());
    }

    const std::vector<Column>* columns_;
    const std::vector<trace::Cell>* cells_;
};

std::string part_of(Total some, Total whole) {
    return trace::percentage(static_cast<double>(some) / static_cast<double>(whole));
}

// `Reader` has `add(cells)`, and `sentence()`, which may be empty.
template <class Reader>
trace::Sheet read_by(trace::Sheet sheet, std::vector<std::string>& findings) {
    sheet.for_each_row = [all = std::move(sheet.for_each_row), columns = sheet.columns,
                          &findings](const trace::VisitRow& visit) {
        Reader reader;
        all([&](const std::vector<trace::Cell>& cells) {
            reader.add({columns, cells});
            visit(cells);
        });
        if (std::string sentence = reader.sentence(); !sentence.empty()) {
            findings.push_back(std::move(sentence));
        }
    };
    return sheet;
}

struct BusiestName {
    std::string name;
    Total most = 0;
    Total all = 0;

    void add(const NamedCells& row) {
        const Total time = row.text("name").starts_with(trace::bookkeeping_name) ? 0 : row.time("exclusive");
        name = time > most ? row.text("name") : name;
        most = std::max(most, time);
        all += time;
    }
    [[nodiscard]] std::string sentence() const {
        return most == 0 ? ""
                         : fmt::format("Of the time in states, the most is in `{}`: {}.", name, part_of(most, all));
    }
};

struct GpuShares {
    Total span = 0;
    Total idle = 0;
    Total communication = 0;
    Total overlap = 0;

    void add(const NamedCells& row) {
        span += row.time("span");
        idle += row.time("idle");
        communication += row.time("communication");
        overlap += row.time("overlap");
    }
    [[nodiscard]] std::string sentence() const {
        const std::string more = communication == 0
                                     ? ""
                                     : fmt::format(" They communicate for {}, and compute during {} of that.",
                                                   part_of(communication, span), part_of(overlap, communication));
        return span == 0 ? "" : fmt::format("The GPUs are idle for {} of the time.{}", part_of(idle, span), more);
    }
};

struct LongestStep {
    std::string text;
    Total longest = 0;

    void add(const NamedCells& row) {
        if (row.time("max") > longest) {
            longest = row.time("max");
            text = fmt::format("The longest step is `{}`: {} on rank {}.", row.text("step"), trace::rough_time(longest),
                               row.text("slowest"));
        }
    }
    [[nodiscard]] std::string sentence() const { return text; }
};

}  // namespace

trace::Sheet with_busiest_name(trace::Sheet names, std::vector<std::string>& findings) {
    return read_by<BusiestName>(std::move(names), findings);
}

trace::Sheet with_gpu_shares(trace::Sheet gpus, std::vector<std::string>& findings) {
    return read_by<GpuShares>(std::move(gpus), findings);
}

trace::Sheet with_longest_step(trace::Sheet steps, std::vector<std::string>& findings) {
    return read_by<LongestStep>(std::move(steps), findings);
}

}  // namespace muster::plot
