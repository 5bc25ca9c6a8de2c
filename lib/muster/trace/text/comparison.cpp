#include <muster/trace/text/comparison.hpp>

#include <muster/base/memory/quota.hpp>
#include <muster/trace/analysis/name_kinds.hpp>

#include <set>

namespace muster::trace {
namespace {

long double number_in(const Cell& cell) {
    const auto* count = std::get_if<Total>(&cell);
    const auto* duration = std::get_if<Duration>(&cell);
    const auto* reading = std::get_if<Reading>(&cell);
    return count != nullptr      ? static_cast<long double>(*count)
           : duration != nullptr ? static_cast<long double>(duration->nanoseconds)
           : reading != nullptr  ? reading->value
                                 : 0;
}

bool is_empty(const Cell& cell) { return std::holds_alternative<std::monostate>(cell); }

// The cells of each run; empty where that lacks the row.
using RowPair = std::array<std::vector<Cell>, 2>;

class Comparison {
public:
    Comparison(const Context& context, const Sheet& layout)
        : quota_(context, "rows to compare", 2048),
          keys_(layout.keys),
          columns_(layout.columns.size()),
          measure_(static_cast<std::size_t>(std::ranges::find(layout.columns, layout.measure, &Column::name) -
                                            layout.columns.begin())),
          category_(static_cast<std::size_t>(std::ranges::find(layout.columns, "category", &Column::name) -
                                             layout.columns.begin())) {}

    void add(std::size_t side, std::vector<Cell> cells) {
        std::string key;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (auto* const text = std::get_if<std::string_view>(&cells[column])) {
                *text = *texts_.emplace(*text).first;
            }
            // Names of one text and two categories are two rows.
            if (column < keys_ || column == category_) {
                key.append(text_of(cells[column])).push_back('\0');
            }
        }
        Places& places = places_[key];
        const std::size_t number = places.filled.at(side)++;
        if (number == places.rows.size()) {
            places.rows.push_back(rows_.size());
            rows_.emplace_back();
        }
        rows_[places.rows[number]].at(side) = std::move(cells);
        quota_.require(rows_.size());
    }

    void for_each_row(const VisitRow& visit) {
        std::ranges::stable_sort(rows_, std::greater(), [this](const RowPair& pair) {
            const long double size = std::abs(difference(pair));
            return std::isnan(size) || is_bookkeeping(pair) ? -1 : size;
        });
        for (const RowPair& pair : rows_) {
            const std::vector<Cell>& either = pair[pair[0].empty() ? 1 : 0];
            std::vector<Cell> cells(either.begin(), either.begin() + static_cast<std::ptrdiff_t>(keys_));
            const Cell now = cell_of(pair[0], measure_);
            const Cell old = cell_of(pair[1], measure_);
            const auto ratio = static_cast<double>(number_in(now) / (number_in(old) != 0 ? number_in(old) : NAN));
            cells.insert(cells.end(), {now, old, like(is_empty(now) ? old : now, difference(pair)),
                                       only_if(!is_empty(now) && std::isfinite(ratio), ratio)});
            for (std::size_t column = keys_; column < columns_; ++column) {
                if (column != measure_) {
                    cells.insert(cells.end(), {cell_of(pair[0], column), cell_of(pair[1], column)});
                }
            }
            visit(cells);
        }
    }

private:
    // Counters or steps of one text may still be several rows. Those go together in their order.
    struct Places {
        std::vector<std::size_t> rows;
        std::array<std::size_t, 2> filled{};
    };

    static Cell cell_of(const std::vector<Cell>& row, std::size_t column) { return row.empty() ? Cell() : row[column]; }

    static Cell like(const Cell& model, long double number) {
        return is_empty(model) ? Cell()
               : std::holds_alternative<Duration>(model)
                   ? Cell(Duration{static_cast<Total>(std::abs(number)), number < 0})
                   : Cell(Reading{number, std::holds_alternative<Total>(model)});
    }

    [[nodiscard]] long double difference(const RowPair& pair) const {
        return number_in(cell_of(pair[0], measure_)) - number_in(cell_of(pair[1], measure_));
    }

    [[nodiscard]] bool is_bookkeeping(const RowPair& pair) const {
        const std::vector<Cell>& cells = pair[pair[0].empty() ? 1 : 0];
        return std::ranges::any_of(std::span(cells).first(keys_), [](const Cell& cell) {
            const auto* text = std::get_if<std::string_view>(&cell);
            return text != nullptr && text->starts_with(bookkeeping_name);
        });
    }

    Quota quota_;
    std::size_t keys_;
    std::size_t columns_;
    std::size_t measure_;
    std::size_t category_;
    std::set<std::string> texts_;
    std::map<std::string, Places> places_;
    std::vector<RowPair> rows_;
};

}  // namespace

Sheet compared(const Context& context, const Sheet& now, const Sheet& old) {
    Sheet sheet{.name = now.name, .keys = now.keys, .notes = now.notes};
    std::ranges::copy(std::span(now.columns).first(now.keys), std::back_inserter(sheet.columns));
    sheet.add_numbers({now.measure.c_str(), ("old_" + now.measure).c_str(), "difference", "ratio"});
    for (Column column : std::span(now.columns).subspan(now.keys)) {
        if (column.name != now.measure) {
            column.spare = 1;
            column.on_request = now.name != "gpus" && column.name != "calls" && column.name != "messages";
            sheet.columns.push_back(column);
            column.name.insert(0, "old_");
            sheet.columns.push_back(column);
        }
    }
    for (const std::string& note : old.notes) {
        sheet.notes.push_back("in the old run, " + note);
    }
    const auto comparison = std::make_shared<Comparison>(context, now);
    now.for_each_row([&](const std::vector<Cell>& cells) { comparison->add(0, cells); });
    old.for_each_row([&](const std::vector<Cell>& cells) { comparison->add(1, cells); });
    sheet.for_each_row = [comparison](const VisitRow& visit) { comparison->for_each_row(visit); };
    return sheet;
}

}  // namespace muster::trace
