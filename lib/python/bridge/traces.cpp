#include "call.hpp"
#include "rows.hpp"

#include <muster/formats/options.hpp>
#include <muster/trace/query/answers.hpp>

namespace muster::python {
namespace {

struct OpenTrace {
    trace::Trace trace;
    /// Once Python has decoded the texts.
    std::shared_ptr<const CodedTrace> coded;
};

trace::Trace trace_at(const std::vector<std::string>& paths, const Context& context, const Options& options) {
    formats::TraceOpenOptions input;
    for (const auto& [name, value] : options) {
        if (!formats::set_option(input, name, value)) {
            refuse_option(name);
        }
    }
    return formats::open_trace(context, list_inputs(context, paths), input);
}

void add_texts(Answer& answer, const auto& definitions, auto member) {
    answer.add(definitions.size());
    for (const auto& one : definitions) {
        answer.add(one.*member);
    }
}

void open_trace(Object& object, Question& question, Answer& answer) {
    const std::vector<std::string> paths = question.texts();
    Options options = question.options();
    const Context context = object.context_from(options);
    object.content = std::make_shared<OpenTrace>(OpenTrace{trace_at(paths, context, options)});

    const trace::Trace& opened = object.as<OpenTrace>().trace;
    const trace::Definitions& definitions = opened.definitions();
    const std::vector<trace::Rank> ranks = ranks_of(definitions);
    const trace::Extent all = opened.summary()->total();
    answer.add(array::Coords(ranks.begin(), ranks.end()));
    answer.add(array::Coords{static_cast<std::int64_t>(all.events), all.first, all.last});
    answer.add(trace::attributes_text(definitions.attributes));
    add_texts(answer, definitions.names, &trace::Name::text);
    add_texts(answer, definitions.names, &trace::Name::category);
    add_texts(answer, definitions.communicators, &trace::Communicator::key);
    add_texts(answer, definitions.locations, &trace::LocationInfo::name);
}

void take_texts(Object& object, Question& question, Answer& /*answer*/) {
    auto& own = object.as<OpenTrace>();
    own.coded = std::make_shared<CodedTrace>(CodedTrace{own.trace, Coding(question.texts()), Coding(question.texts()),
                                                        Coding(question.texts()), Coding(question.texts())});
}

Table table_for(const Object& object, Question& question) {
    const auto& own = object.as<OpenTrace>();
    const std::string rows = question.text();
    RowChoice choice{.filter = formats::filter_for(own.trace, question.options()), .columns = question.texts()};
    if (const std::int64_t depth = question.number(); depth >= 0) {
        choice.filter.depth = depth;
    }
    choice.least_duration = std::max<trace::Time>(formats::time_of(question.text(), "--min-duration"), 0);
    return (rows == "events" ? events_of : rows == "states" ? states_of : messages_of)(own.coded, choice);
}

void make_stream(Object& object, Question& question, Answer& answer) {
    answer.add(reinterpret_cast<std::size_t>(new ArrowArrayStream(stream_of(table_for(object, question)))));
}

void tell_columns(Object& object, Question& question, Answer& answer) {
    add_texts(answer, table_for(object, question).fields, &Field::name);
}

void tell_statistics(Object& object, Question& question, Answer& answer) {
    const trace::Trace& source = object.as<OpenTrace>().trace;
    const trace::Filter filter = formats::filter_for(source, question.options());
    const std::string by = question.text();
    answer.add(trace::statistics_json(source, filter, by, question.texts()));
}

void tell_waits(Object& object, Question& question, Answer& answer) {
    const trace::Trace& source = object.as<OpenTrace>().trace;
    const trace::Filter filter = formats::filter_for(source, question.options());
    answer.add(trace::waits_json(source, filter, question.text()));
}

void tell_diagnosis(Object& object, Question& question, Answer& answer) {
    const std::vector<std::string> paths = question.texts();
    Options options = question.options();
    Context context = object.context_from(options);
    const std::shared_ptr<const bool> is_whole = trace::accept_unfinished_logs(context);
    const trace::Trace source = trace_at(paths, context, options);
    answer.add(trace::diagnosis_json(source, *is_whole));
}

}  // namespace

Verbs trace_verbs() {
    return {{"open_trace", open_trace}, {"take_texts", take_texts}, {"stream", make_stream},  {"columns", tell_columns},
            {"stats", tell_statistics}, {"waits", tell_waits},      {"stuck", tell_diagnosis}};
}

}  // namespace muster::python
