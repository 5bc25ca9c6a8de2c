#include "targets.hpp"

#include <muster/array/conventions/time_units.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/query/condition.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/placing/placing.hpp>
#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/query/filter.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::fuzz {
namespace {

void parse_all(const std::string& text) {
    const std::vector<trace::Rank> ranks{0, 1, 2, 3, 8, trace::max_rank};
    const array::Variable variable{.name = "T", .axes = 2, .axis_names = {"y", "x"}};
    attempt([&] { std::ignore = parse_size(text, ""); });
    attempt([&] { std::ignore = trace::parse_moment(text, "").resolve(-5, 1'000'000); });
    attempt([&] { std::ignore = trace::parse_drift(text, ""); });
    attempt([&] { std::ignore = trace::parse_ranks(text, "", ranks); });
    attempt([&] { std::ignore = trace::parse_kinds(text, ""); });
    attempt([&] { std::ignore = formats::parse_coords(text, ""); });
    attempt([&] { std::ignore = formats::parse_records(text); });
    attempt([&] { std::ignore = formats::marks::parse_steps(text, 3); });
    attempt([&] { std::ignore = formats::marks::parse_axes(text); });
    if (const auto type = formats::gridded::Datatype::parse(text)) {
        std::ignore = type->normalised().text();
    }
    attempt([&] { std::ignore = array::parse_type(text, ""); });
    attempt([&] { std::ignore = array::parse_condition(text, ""); });
    attempt([&] { std::ignore = array::parse_periods(text, array::Calendar::standard, ""); });
    if (const auto units = array::TimeUnits::of(
            {.attributes = {array::Attribute::text("units", std::string(text.substr(0, text.find('\0'))))}})) {
        for (const double number : {0.0, -1e9, 0.1, 1e300}) {
            std::ignore = units->text(units->instant_of(array::bytes_of(number)).value_or(0));
        }
    }
    for (const char* type : {"?", "i1", "i8", "u8", "f2", "f4", "f16", "c8", "S3"}) {
        attempt([&] { std::ignore = array::parse_element(text, array::parse_type(type, "").type); });
    }
    attempt([&] {
        for (const array::Subscript& subscript : parse_subscripts(text, variable, "")) {
            if (const auto slice = resolve(subscript, {7}, array::Box::whole({7}), 0)) {
                std::ignore = slice->positions_in(2, 5);
            }
        }
    });
}

}  // namespace

void parse_typed_text(const Case& input) {
    for (const auto& option : input.options()) {
        parse_all(option.second);
    }
    // The names are looked up, so they must be names in the working folder.
    if (const auto list = input.files().find("list");
        list != input.files().end() && std::ranges::count(list->second, '/') == 0) {
        with_and_without_salvage(
            [](const Context& context) { std::ignore = expand_lists(context, std::vector<std::string>{"@list"}, ""); });
    }
}

}  // namespace muster::fuzz
