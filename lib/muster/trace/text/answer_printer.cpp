#include <muster/trace/text/answer_printer.hpp>

#include <muster/trace/definitions.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/messages.hpp>
#include <muster/trace/query/seeker.hpp>
#include <muster/trace/query/states.hpp>
#include <muster/trace/text/cells.hpp>

namespace muster::trace {
namespace {

using enum Column::Align;

// Prints in batches, so that a short aligned table has all its widths at once.
class BatchedTable {
public:
    BatchedTable(OutputFile& output, std::vector<Column> columns, const PrintOptions& options)
        : table_(output, std::move(columns), options.table), rows_(table_) {}

    template <class AddCell>
    void add_row(const AddCell& add_cell) {
        constexpr std::size_t batch_bytes = std::size_t{1} << 16U;
        for (const std::size_t column : table_.chosen()) {
            add_cell(rows_, column);
        }
        rows_.end_row();
        has_rows_ = true;
        if (rows_.size_in_bytes() > batch_bytes) {
            table_.print(rows_);
            rows_.clear();
        }
    }

    bool finish() {
        table_.print(rows_);
        table_.finish();
        return has_rows_;
    }

private:
    Table table_;
    Rows rows_;
    bool has_rows_ = false;
};

bool print_states(Seeker& seeker, const Question& question, OutputFile& output, const PrintOptions& options) {
    enum : std::uint8_t { start, end, duration, rank, thread, depth, name, attrs, category, thread_name };
    BatchedTable table(output,
                       {{"start", right},
                        Column::of_numbers("end", 1),
                        {"duration", right},
                        {"rank", right},
                        {"thread", right},
                        {"depth", right},
                        Column::of_text("name"),
                        Column::of_text("attrs", 2),
                        {.name = "category", .on_request = true, .slack = Column::Slack::text},
                        {.name = "thread_name", .on_request = true, .slack = Column::Slack::text}},
                       options);
    const Time trace_end = extent_of(seeker.trace()).last;
    const auto print = [&](const StateRow& state) {
        const Time finish = state.end.value_or(trace_end);
        if (distance(state.start, finish) < question.least_duration) {
            return true;
        }
        table.add_row([&](Rows& rows, std::size_t column) {
            switch (column) {
                case start:
                case end:
                    return add_time(rows, column == start ? state.start : finish, options.origin);
                case duration:
                    return add_time(rows, finish, state.start);
                case rank:
                    return rows.number(state.location.rank);
                case thread:
                    return rows.number(state.location.thread);
                case depth:
                    return rows.number(state.depth);
                case name:
                    return add_text(rows, seeker.trace().definitions().names[state.name].text);
                case category:
                    return add_text(rows, seeker.trace().definitions().names[state.name].category);
                case thread_name:
                    return add_text(rows, name_of_thread(seeker.trace().definitions(), state.location));
                default:
                    return add_attributes(rows, state.attributes);
            }
        });
        return true;
    };
    if (const auto* search = std::get_if<Search>(&question.place)) {
        find_states(seeker, question.filter, *search, question.least_duration, print);
    } else if (const auto* at = std::get_if<Question::At>(&question.place)) {
        std::ranges::for_each(states_at(seeker, question.filter, at->time, Ends::found), print);
    } else {
        scan_earlier_states(seeker, question.filter, print);
        scan_states(seeker, question.filter, print);
    }
    return table.finish();
}

bool print_messages(Seeker& seeker, const Question& question, OutputFile& output, const PrintOptions& options) {
    enum : std::uint8_t { sent, received, sender, receiver, tag, bytes, comm, seq };
    BatchedTable table(output,
                       {{"sent", right},
                        {"received", right},
                        {"sender", right},
                        {"receiver", right},
                        {"tag", right},
                        {"bytes", right},
                        Column::of_text("comm", 1),
                        {"seq", right, true}},
                       options);
    const auto print = [&](const MessageRow& message) {
        table.add_row([&](Rows& rows, std::size_t column) {
            switch (column) {
                case sent:
                case received:
                    return add_time(rows, column == sent ? message.sent : message.received, options.origin);
                case sender:
                case receiver:
                    return rows.number(column == sender ? message.key.sender : message.key.receiver);
                case tag:
                case bytes:
                    return add_if_known(rows, column == tag ? message.key.tag : message.bytes);
                case comm:
                    return add_text(rows, seeker.trace().definitions().communicators[message.key.communicator].key);
                default:
                    return rows.number(message.key.sequence);
            }
        });
        return true;
    };
    if (const auto* search = std::get_if<Search>(&question.place)) {
        find_messages(seeker, question.filter, *search, print);
    } else if (const auto* at = std::get_if<Question::At>(&question.place)) {
        Filter later = question.filter;
        later.window.first = std::max(later.window.first, at->time);
        scan_messages(seeker, later, [&](const MessageRow& message) {
            return (message.sent <= at->time) == (message.received <= at->time) || print(message);
        });
    } else {
        scan_messages(seeker, question.filter, print);
    }
    return table.finish();
}

bool print_events(Seeker& seeker, const Question& question, OutputFile& output, PrintOptions options) {
    constexpr std::size_t batch_events = 4096;
    constexpr std::size_t batch_attribute_bytes = std::size_t{1} << 20U;
    options.as_stored = true;
    const std::unique_ptr<Sink> printer = create_event_printer(seeker.trace().definitions(), output, options);
    auto batch = std::make_shared<Slice>();
    bool has_rows = false;
    const auto print = [&](const EventRow& row) {
        if (batch->events.size() == batch_events || batch->attribute_bytes.size() >= batch_attribute_bytes) {
            printer->prepare(std::exchange(batch, std::make_shared<Slice>()))();
        }
        batch->add(row.location, row.time, row.kind, row.name, row.detail, row.attributes);
        has_rows = true;
    };
    if (const auto* at = std::get_if<Question::At>(&question.place)) {
        for (const StateRow& state : states_at(seeker, question.filter, at->time, Ends::left_unset)) {
            print({state.start, state.location, Kind::enter, state.name, {}, state.attributes});
        }
    } else {
        const auto* search = std::get_if<Search>(&question.place);
        find_events(seeker, question.filter,
                    search != nullptr ? *search : Search{.time = earliest_time, .count = UINT64_MAX}, print);
    }
    if (has_rows) {
        printer->prepare(batch)();
    }
    printer->finish();
    return has_rows;
}

}  // namespace

bool print_answer(const Trace& trace, const Question& question, OutputFile& output, PrintOptions options) {
    Seeker seeker(trace);
    if (question.rows == Question::RowKind::states) {
        return print_states(seeker, question, output, options);
    }
    if (question.rows == Question::RowKind::messages) {
        return print_messages(seeker, question, output, options);
    }
    if (!std::holds_alternative<Question::All>(question.place) || question.filter.depth) {
        return print_events(seeker, question, output, std::move(options));
    }
    return pump(trace.context(), *select_events(trace, question.filter),
                *create_event_printer(trace.definitions(), output, options),
                question.filter.is_everything() ? trace.event_count() : 0) > 0;
}

}  // namespace muster::trace
