#include <muster/trace/clocks/offsets_table.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/base/table/table_reader.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/time_cell.hpp>

#include <algorithm>
#include <cctype>

namespace muster::trace {
namespace {

using Points = std::map<Rank, std::vector<ClockPoint>>;

constexpr const char* form_hint =
    "give a table under the header rank,offset[,at], or a list on one line or in one column";

Points read_table(const InputPointer& file, std::span<const Rank> ranks) {
    TableReader table(file, {"rank", "offset"});
    Points points;
    DecimalMarks marks(table.delimiter());
    std::map<std::pair<Rank, std::optional<Time>>, Time> seen;
    while (table.next()) {
        const auto cell = [&](std::string_view column) { return marks.check(trim(table.cell(table.column(column)))); };
        with_place(table, [&] {
            const auto rank = static_cast<Rank>(integer_cell(cell("rank"), table.delimiter(), "rank", 0, max_rank));
            const Time offset = time_cell(cell("offset"), table.delimiter(), "offset");
            const auto at =
                cell("at").empty() ? std::nullopt : std::optional(time_cell(cell("at"), table.delimiter(), "at"));
            if (!std::ranges::binary_search(ranks, rank)) {
                malformed("the trace has no rank {}", rank);
            }
            const auto [row, is_new] = seen.try_emplace({rank, at}, offset);
            if (row->second != offset || (is_new && !points[rank].empty() && seen.contains({rank, std::nullopt}))) {
                malformed("rank {} has an offset already; several need different times in the column 'at'", rank);
            }
            points[rank].push_back({.at = at.value_or(0), .offset = offset});
        });
    }
    return points;
}

struct Line {
    std::size_t number;
    std::vector<std::string_view> words;
};

bool is_title(std::string_view word) {
    const std::string first = lower_case(word.substr(0, word.find(',')));
    return std::isalpha(static_cast<unsigned char>(word.empty() ? 0 : word[0])) != 0 &&
           std::ranges::count(std::array{"nan", "na", "n/a", "inf", "infinity", "null", "none"}, first) == 0;
}

// Without comments, and without titles above the numbers.
std::vector<Line> lines_of(std::string_view text) {
    std::vector<Line> lines;
    std::size_t number = 0;
    for (const std::string_view whole : split(text, text.find('\n') == std::string_view::npos ? "\r" : "\n")) {
        Line line{++number, split(whole.substr(0, whole.find('#')), " \t\r;\"[]")};
        for (std::string_view& word : line.words) {
            word = word.substr(0, word.find_last_not_of(',') + 1);
        }
        std::erase(line.words, "");
        if (!line.words.empty() && (!lines.empty() || !is_title(line.words[0]))) {
            lines.push_back(std::move(line));
        }
    }
    return lines;
}

std::vector<Time> read_list(InputFile& file) {
    constexpr std::size_t largest = std::size_t{1} << 26U;
    const Bytes bytes = file.head(largest);
    if (bytes.size() == largest) {
        fail(Fault::limit, "{}: a list of offsets may take {} bytes", file.name(), largest);
    }
    std::vector<Line> lines = lines_of(without_byte_order_mark(as_text(bytes)));
    if (lines.size() == 1 && lines[0].words.size() == 1) {
        const std::string_view word = lines[0].words[0];
        lines[0].words = split(word, ",");
        if (lines[0].words.size() == 2 && word.find_first_not_of("0123456789,", 1) == std::string_view::npos) {
            throw Error(Fault::wrong_format, fmt::format("{}: '{}' could be one offset or two", file.name(), word),
                        "write a decimal point, or a space between the offsets");
        }
    }
    // Rows of a rank and an offset look like decimal commas, but count up.
    const auto counts_up = [&](const Line& line) {
        return line.words[0].starts_with(fmt::format("{},", &line - lines.data()));
    };
    const auto has_several = [](const Line& line) {
        const std::string_view word = line.words[0];
        return line.words.size() > 1 ||
               (word.find(',') != std::string_view::npos && word.find('.') != std::string_view::npos);
    };
    if (lines.size() > 1 && (std::ranges::any_of(lines, has_several) || std::ranges::all_of(lines, counts_up))) {
        throw Error(Fault::wrong_format, file.name() + ": has several columns, and no header that names them",
                    form_hint);
    }
    std::vector<Time> offsets;
    DecimalMarks marks(';');
    for (const Line& line : lines) {
        for (const std::string_view word : line.words) {
            try {
                offsets.push_back(time_cell(marks.check(word), ';', "offset"));
            } catch (const Malformed& cause) {
                throw Error(Fault::wrong_format, fmt::format("{}: line {}: {}", file.name(), line.number, cause.what()),
                            form_hint);
            }
        }
    }
    return offsets;
}

Points deal_out(const Context& context, const std::string& name, std::span<const Time> offsets,
                std::span<const Rank> ranks) {
    const std::size_t span = ranks.empty() ? 0 : ranks.back() - ranks.front() + 1;
    const bool by_number = offsets.size() == span;
    if (offsets.size() > span || (span > ranks.size() && !by_number && offsets.size() != ranks.size())) {
        throw Error(Fault::usage,
                    fmt::format("{}: has {} offsets, and the trace has the {} ranks {}", name, offsets.size(),
                                ranks.size(), RankList(ranks).text().substr(0, 200)),
                    form_hint);
    }
    if (offsets.size() < ranks.size() && !offsets.empty()) {
        context.note(fmt::format("{}: has no offset for rank {} and above", name, ranks[offsets.size()]));
    }
    Points points;
    for (std::size_t at = 0; at < std::min(ranks.size(), offsets.size()); ++at) {
        points[ranks[at]].push_back({.at = 0, .offset = offsets[by_number ? ranks[at] - ranks.front() : at]});
    }
    return points;
}

}  // namespace

void read_offsets(const Context& context, const InputPointer& file, std::span<const Rank> ranks, ShiftPlan& plan) {
    constexpr std::size_t head_size = std::size_t{1} << 16U;
    file->spool(context.tmpdir);
    const Bytes head = file->head(head_size);
    const bool is_table = TableReader::recognise(head, {"rank"}) || as_text(head).find('\0') != std::string_view::npos;
    Points points = is_table ? read_table(file, ranks) : deal_out(context, file->name(), read_list(*file), ranks);
    if (points.empty()) {
        throw Error(Fault::wrong_format, file->name() + ": holds no offsets", form_hint);
    }
    for (auto& [rank, own] : points) {
        plan[rank].table = ClockMap(std::move(own));
    }
}

}  // namespace muster::trace
