#include <muster/formats/options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/trace/query/choice.hpp>

#include <map>

namespace muster::formats {
namespace {

using Text = const std::string&;
/// Each gets the value, and the option as it is typed.
using Setters = std::map<std::string_view, std::function<void(Text, Text)>>;

bool apply(const Setters& setters, std::string_view name, Text value) {
    const auto found = setters.find(name);
    if (found != setters.end()) {
        found->second(value, "--" + std::string(name));
    }
    return found != setters.end();
}

auto into(std::string& target) {
    return [&target](Text text, Text) { target = text; };
}
auto into(bool& flag) {
    return [&flag](Text, Text) { flag = true; };
}
auto into(std::vector<std::string>& list) {
    return [&list](Text text, Text) { list.push_back(text); };
}
auto into(std::optional<std::uint64_t>& count) {
    return [&count](Text text, Text what) { count = static_cast<std::uint64_t>(parse_integer(text, what, 1)); };
}
auto joined_into(std::string& list) {
    return [&list](Text text, Text what) {
        if (trim(text).empty()) {
            fail(Fault::usage, "{}: is empty", what);
        }
        list += (list.empty() ? "" : ",") + text;
    };
}

std::uint64_t parse_memory(Text text) {
    constexpr std::uint64_t least = std::uint64_t{1} << 16U;
    const std::uint64_t bytes = parse_size(text, "--memory");
    if (bytes < least) {
        throw Error(Fault::usage, fmt::format("--memory: '{}' is {} bytes, and the least is 64K", text, bytes),
                    "give a unit, as in 512M or 4G");
    }
    return bytes;
}

}  // namespace

bool set_option(Context& context, std::string_view name, Text value) {
    constexpr std::int64_t most_threads = 4096;
    return apply({{"threads",
                   [&](Text text, Text what) {
                       context.threads = static_cast<unsigned>(parse_integer(text, what, 1, most_threads));
                   }},
                  {"memory", [&](Text text, Text) { context.memory = parse_memory(text); }},
                  {"tmpdir", into(context.tmpdir)},
                  {"salvage", into(context.salvage)},
                  {"lossy", into(context.lossy)}},
                 name, value);
}

bool set_option(Placing& placing, std::string_view name, Text value) {
    return apply({{"name", into(placing.name)},
                  {"dtype", [&](Text text, Text what) { placing.type = array::parse_type(text, what); }},
                  {"shape", [&](Text text, Text what) { placing.shape = parse_coords(text, what); }},
                  {"order", [&](Text text, Text what) { placing.order = parse_order(text, what); }},
                  {"skip", [&](Text text, Text what) { placing.skip = parse_size(text, what); }},
                  {"ghost", [&](Text text, Text what) { placing.ghost = parse_coords(text, what); }},
                  {"axes", [&](Text text, Text what) { placing.axes = parse_axis_names(text, what); }},
                  {"grid", [&](Text text, Text what) { placing.grid = parse_lengths(text, what, placing.grid_axes); }},
                  {"grid-order", [&](Text text, Text what) { placing.grid_order = parse_order(text, what); }},
                  {"manifest", into(placing.manifest)},
                  {"offset-attr", into(placing.offset_attribute)},
                  {"shape-attr", into(placing.shape_attribute)},
                  {"records", [&](Text text, Text) { placing.records = parse_records(text); }},
                  {"skip-records",
                   [&](Text text, Text what) {
                       placing.skip_records = static_cast<std::uint64_t>(parse_integer(text, what, 0));
                   }}},
                 name, value);
}

bool set_option(ArrayInputOptions& options, std::string_view name, Text value) {
    array::JoinOptions& join = options.join;
    const auto set_overlap = [&](Text text, Text what) {
        join.overlap = parse_choice(text, what, {"first", "last"}) == 0 ? array::Overlap::first : array::Overlap::last;
    };
    return set_option(options.placing, name, value) || apply({{"from", into(options.from)},
                                                              {"expect", into(join.expected_ranks)},
                                                              {"step-from", into(join.step_pattern)},
                                                              {"concat", into(join.concat)},
                                                              {"overlap", set_overlap},
                                                              {"partial", into(join.partial)},
                                                              {"fill", into(join.fills)},
                                                              {"unpack", into(join.unpack)}},
                                                             name, value);
}

bool set_option(array::Request& request, std::string_view name, Text value) {
    return apply({{"variable", into(request.variables)},
                  {"exclude", into(request.excluded)},
                  {"step", joined_into(request.steps)},
                  {"time", joined_into(request.times)}},
                 name, value);
}

bool set_option(TraceOpenOptions& options, std::string_view name, Text value) {
    const auto assign_rank = [&](Text text, Text what) {
        const std::size_t sign = text.rfind('=');
        if (sign == std::string::npos) {
            fail(Fault::usage, "{}: '{}' is not FILE=N", what, text);
        }
        options.assigned_ranks.emplace_back(text.substr(0, sign),
                                            parse_integer(text.substr(sign + 1), what, 0, trace::max_rank));
    };
    return apply({{"from", into(options.from)}, {"expect", into(options.expected_ranks)}, {"as-rank", assign_rank}},
                 name, value);
}

trace::Filter filter_for(const trace::Trace& trace, std::span<const std::pair<std::string, std::string>> options) {
    trace::Choice choice;
    for (const auto& [name, value] : options) {
        choice.set(name, value);
    }
    return choice.filter_for(trace);
}

trace::Time time_of(std::string_view text, std::string_view what) { return trace::parse_time(text, what); }

}  // namespace muster::formats
