#include <muster/plot/report/report.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/base/text/text_width.hpp>
#include <muster/plot/report/highlights.hpp>
#include <muster/plot/report/html.hpp>
#include <muster/plot/report/timeline_data.hpp>
#include <muster/plot/trace/legend.hpp>
#include <muster/trace/text/findings.hpp>
#include <muster/trace/text/grouping.hpp>
#include <muster/trace/text/statistics_sheets.hpp>
#include <muster/trace/text/wait_sheets.hpp>

#include <fmt/ranges.h>

namespace muster::plot {

/// report.html, with its style and its script in it. The build makes it.
extern const std::string_view report_page;

namespace {

constexpr std::size_t few_rows = 15;
constexpr std::size_t many_rows = 64;

std::string shell_word(const std::string& word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
        return word;
    }
    std::string quoted = "'";
    for (const char character : word) {
        quoted += character == '\'' ? "'\\''" : std::string(1, character);
    }
    return quoted + "'";
}

std::string html_list(std::span<const std::string> sentences) {
    std::string html;
    for (const std::string& sentence : sentences.first(std::min(sentences.size(), many_rows))) {
        const std::string text = html_text(fitted(sentence, 600));
        const std::vector<std::string_view> parts = split(text, "`");
        html += "<li>";
        // Names stand in backticks.
        for (std::size_t at = 0; at < parts.size(); ++at) {
            html += at % 2 == 1 ? fmt::format("<code>{}</code>", parts[at]) : std::string(parts[at]);
        }
        html += "</li>\n";
    }
    return html;
}

// The bytes and the messages between groups of ranks, by sender and then receiver.
void add_matrix(PageData& data, trace::Measurement& found, const std::vector<trace::Rank>& ranks) {
    constexpr std::size_t most_groups = 128;
    const std::size_t group_size = (ranks.size() + most_groups - 1) / most_groups;
    const std::size_t groups = (ranks.size() + group_size - 1) / group_size;
    std::vector<double> bytes(groups * groups);
    std::vector<double> messages(groups * groups);
    const auto group_of = [&](trace::Rank rank) {
        return (std::ranges::lower_bound(ranks, rank) - ranks.begin()) / group_size;
    };
    while (const std::optional<trace::Measurement::OfPair> pair = found.next_pair()) {
        if (std::ranges::binary_search(ranks, pair->sender) && std::ranges::binary_search(ranks, pair->receiver)) {
            const std::size_t cell = group_of(pair->sender) * groups + group_of(pair->receiver);
            bytes[cell] += static_cast<double>(pair->traffic.bytes_sent);
            messages[cell] += static_cast<double>(pair->traffic.sent);
        }
    }
    if (std::ranges::max(messages) == 0) {
        return;
    }
    data.json.key("matrix").begin_object().key("labels").begin_array();
    for (std::size_t first = 0; first < ranks.size(); first += group_size) {
        const trace::Rank last = ranks[std::min(first + group_size, ranks.size()) - 1];
        data.json.string(last == ranks[first] ? std::to_string(last) : fmt::format("{}-{}", ranks[first], last));
    }
    data.json.end_array();
    data.add_array("bytes", bytes_in(bytes));
    data.add_array("messages", bytes_in(messages));
    data.json.end_object();
}

class Report {
public:
    Report(const trace::Trace& trace, const ReportOptions& options)
        : original_(&trace), trace_(trace), options_(&options) {
        add_waits();
        add_timeline(data_, trace_, options.filter, path_);
        add_statistics();
        add_command();
    }

    void write(OutputFile& output) {
        const std::vector<std::string>& inputs = options_->inputs;
        const trace::Extent all = trace_.summary()->total();
        const std::string title = html_text(fitted(inputs.front(), 80)) + (inputs.size() > 1 ? " ..." : "");
        const std::map<std::string_view, std::string> parts{
            {"title", title},
            {"summary",
             fmt::format("{}, {}, {}", counted(ranks_of(trace_.definitions()).size(), "rank"),
                         counted(all.events, "event"), trace::rough_time(trace::distance(all.first, all.last)))},
            {"findings", html_list(findings_)},
            {"notes", options_->notes != nullptr ? html_list(*options_->notes) : ""},
            {"tables", tables_},
            {"data", data_.finish()}};
        // Only the page's own text is searched for the places of the parts.
        for (std::string_view rest = report_page; !rest.empty();) {
            const std::size_t open = std::min(rest.find("[[:"), rest.size());
            const std::size_t close = std::min(rest.find(":]]", open), rest.size());
            output.write(as_bytes(rest.substr(0, open)));
            if (open < close) {
                output.write(as_bytes(parts.at(rest.substr(open + 3, close - open - 3))));
            }
            rest.remove_prefix(std::min(close + 3, rest.size()));
        }
    }

private:
    void add_waits() {
        using trace::WaitGrouping;
        std::optional<trace::waits::Analysis> analysis;
        try {
            analysis.emplace(*original_, options_->filter,
                             trace::waits::Options{.on_path = [this](auto... part) { path_.add(part...); }});
        } catch (const Error& error) {
            if (error.fault() != Fault::conflict) {
                throw;
            }
            findings_.push_back(fmt::format("The waits cannot be told: {}.", error.what()));
            return;
        }
        trace_ = analysis->trace;
        is_repaired_ = analysis->is_repaired;
        findings_ = trace::findings_of(*analysis);
        tables_ += html_table("Causes of waiting", waits_sheet(*analysis, WaitGrouping::cause), few_rows,
                              "muster trace waits --by cause");
        tables_ += html_table("The critical path", waits_sheet(*analysis, WaitGrouping::path), few_rows,
                              "muster trace waits --by path");
        trace::Sheet ranks = waits_sheet(*analysis, WaitGrouping::rank);
        ranks.name = "waiting_ranks";
        tables_ += html_table("Waiting by rank", ranks, many_rows, "muster trace waits --by rank");
    }

    void add_statistics() {
        using Key = trace::Grouping::Key;
        const trace::Filter& filter = options_->filter;
        {
            const auto found = std::make_shared<trace::Measurement>(trace_, filter, trace::Pairs::summed);
            tables_ +=
                html_table("Time by name", with_busiest_name(names_sheet(found, trace_.definitions()), findings_),
                           2 * few_rows, "muster trace stats");
            tables_ += html_table("Ranks", ranks_sheet(found), many_rows, "muster trace stats --by rank");
            add_matrix(data_, *found, ranks_of(trace_.definitions()));
            std::ranges::for_each(oddities_in(found->statistics),
                                  [this](const std::string& note) { trace_.context().note(note); });
        }
        const auto sheet_of = [&](Key key) { return statistics_sheet(trace_, filter, {{key}, options_->step_names}); };
        tables_ += html_table("GPUs", with_gpu_shares(sheet_of(Key::gpu), findings_), many_rows,
                              "muster trace stats --by gpu");
        tables_ += html_table("Steps", with_longest_step(sheet_of(Key::step), findings_), many_rows,
                              "muster trace stats --by step");
        tables_ += html_table("Counters", sheet_of(Key::counter), many_rows, "muster trace stats --by counter");
    }

    void add_command() {
        std::vector<std::string> words;
        std::ranges::transform(options_->inputs, std::back_inserter(words), shell_word);
        const std::string inputs = fmt::format("{}", fmt::join(words, " "));
        data_.json.key("extract").string(is_repaired_ ? "muster trace sync " + inputs + " | muster trace extract -"
                                                      : "muster trace extract " + inputs);
    }

    const trace::Trace* original_;
    /// With its clocks repaired.
    trace::Trace trace_;
    bool is_repaired_ = false;
    const ReportOptions* options_;
    PathOutline path_;
    std::vector<std::string> findings_;
    std::string tables_;
    PageData data_;
};

}  // namespace

void write_report(const trace::Trace& trace, const ReportOptions& options, OutputFile& output) {
    Report(trace, options).write(output);
}

}  // namespace muster::plot
