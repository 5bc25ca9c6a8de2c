// sample-dump KIND: writes KIND.mar, or KIND.RANK.mar, with what only the library can put in a dump.
// tests/cli/support/samples.py has the same values as NumPy arrays.

#include <muster/array/model.hpp>
#include <muster/array/writer.hpp>
#include <muster/base/bytes.hpp>

#include <array>
#include <cmath>
#include <iostream>
#include <map>

namespace {

using namespace muster::array;

template <class T>
std::vector<T> ramp(std::int64_t count, std::int64_t first = 0) {
    std::vector<T> values;
    for (std::int64_t i = 0; i < count; ++i) {
        values.push_back(static_cast<T>(first + i));
    }
    return values;
}

template <class T>
void put_constant(Writer& writer, Definition definition, const std::vector<T>& values) {
    definition.constant = true;
    writer.put(writer.define(definition), Box::whole(definition.shape), values);
}

void put_characters(Writer& writer, Definition definition, std::string_view text) {
    definition.constant = true;
    writer.put_elements(writer.define(definition), Box::whole(definition.shape), definition.type,
                        muster::as_bytes(text));
}

void ocean() {
    constexpr ElementType real = type_of<float>();
    constexpr ElementType letter{.kind = Kind::characters, .size = 1};
    Writer writer("ocean.mar",
                  {.attributes = {Attribute::text("title", "Küste"), Attribute::text("filename", ""),
                                  Attribute::text(std::string(step_axis_attribute), "time"),
                                  Attribute::numbers<std::int16_t>("layout", {2, 3}), Attribute::number("dt", 60.0),
                                  Attribute::texts("tags", {"a", "bc"}), Attribute::text("ice/model", "sis")}});
    put_constant(writer, {.name = "x", .type = type_of<double>(), .shape = {6}, .axis_names = {"x"}},
                 ramp<double>(6, 100));
    put_constant(writer, {.name = "y", .type = type_of<double>(), .shape = {4}, .axis_names = {"y"}},
                 ramp<double>(4, -2));
    put_constant(writer, {.name = "/ice/x", .type = type_of<int>(), .shape = {2}, .axis_names = {"x"}},
                 ramp<int>(2, 7));
    put_constant(writer, {.name = "g", .type = type_of<double>()}, std::vector{9.81});
    put_constant(writer, {.name = "title", .type = string_type}, std::vector<std::string>{"one text"});
    put_characters(writer, {.name = "code", .type = {.kind = Kind::characters, .size = 3}, .shape = {2}},
                   {"abcd\0\0", 6});
    const auto time = writer.define(
        {.name = "time", .type = type_of<double>(), .attributes = {Attribute::text("units", "days since 2000-01-01")}});
    const auto sst =
        writer.define({.name = "sst",
                       .type = real,
                       .shape = {4, 6},
                       .axis_names = {"y", "x"},
                       .fill = bytes_of(-1e20F),
                       .attributes = {Attribute::text("units", "K"), Attribute::numbers<float>("range", {0.1F, 400})}});
    const auto salt = writer.define({.name = "salt",
                                     .type = real,
                                     .shape = {6},
                                     .axis_names = {"x"},
                                     .fill = bytes_of(1e20F),
                                     .attributes = {Attribute::number("missing_value", 1e20F)}});
    const auto ice =
        writer.define({.name = "/ice/h", .type = type_of<std::int16_t>(), .shape = {4, 2}, .axis_names = {"y", "x"}});
    const auto rare = writer.define({.name = "rare", .type = type_of<int>(), .shape = {2, 2}});
    const auto date = writer.define({.name = "date", .type = letter, .shape = {2}, .axis_names = {"length"}});
    const auto label = writer.define(
        {.name = "label", .type = string_type, .shape = {2}, .fill = muster::Bytes(muster::as_bytes("?"))});
    for (Step step = 0; step < 3; ++step) {
        writer.begin_step(step);
        writer.put_scalar(time, 0.5 + static_cast<double>(step));
        std::vector<float> values = ramp<float>(24, 100 * step);
        values[1] = -1e20F;
        writer.put(sst, Box::whole({4, 6}), values);
        values[1] = 1e20F;
        writer.put(salt, Box::whole({6}), std::span(values).first(6));
        writer.put(ice, Box::whole({4, 2}), ramp<std::int16_t>(8, step));
        if (step != 1) {
            writer.put(rare, Box::whole({2, 2}), ramp<int>(4, step));
        }
        writer.put_elements(date, Box::whole({2}), letter, muster::as_bytes("d" + std::to_string(step)));
        writer.put(label, Box::whole({2}), std::vector<std::string>{std::string(3 * step, 'a'), "é"});
        writer.end_step();
    }
    writer.close();
}

// Rank 1 has no particles. The total of `id` stays, and that of `born` grows.
void particles() {
    for (std::int64_t rank = 0; rank < 4; ++rank) {
        Writer writer("particles." + std::to_string(rank) + ".mar", {.rank = rank, .writers = 4});
        const auto id = writer.define({.name = "id",
                                       .type = type_of<std::int64_t>(),
                                       .shape = {0, 3},
                                       .axis_names = {"n", "xyz"},
                                       .local = true});
        const auto born =
            writer.define({.name = "born", .type = type_of<int>(), .shape = {0}, .axis_names = {"n"}, .local = true});
        const auto load = writer.define({.name = "load", .type = type_of<double>()});
        const auto mesh = writer.define({.name = "mesh", .type = type_of<float>(), .shape = {2}});
        for (const Step step : {10, 20}) {
            writer.reshape(mesh, {step / 5});
            writer.begin_step(step);
            const std::int64_t count = std::array<std::int64_t, 4>{50000 + step, 0, 70000 - step, 7}.at(rank);
            if (count > 0) {
                writer.put(id, Box::whole({count, 3}), ramp<std::int64_t>(3 * count, 1000000 * rank + step));
            }
            writer.put(born, Box::whole({rank * step / 10}), ramp<int>(rank * step / 10, 100 * rank));
            writer.put_scalar(load, static_cast<double>(rank + step));
            writer.put(mesh, Box::whole({step / 5}), ramp<float>(step / 5));
            writer.end_step();
        }
        writer.close();
    }
}

void series() {
    Writer writer("series.mar");
    const auto energy = writer.define({.name = "energy", .type = type_of<double>()});
    const auto probe = writer.define({.name = "probe", .type = type_of<int>(), .shape = {7}});
    for (Step step = 0; step < 10000; ++step) {
        writer.begin_step(5 * step);
        writer.put_scalar(energy, static_cast<double>(step) / 4);
        writer.put(probe, Box::whole({7}), ramp<int>(7, step));
        writer.end_step();
    }
    writer.close();
}

void awkward() {
    constexpr ElementType integer = type_of<int>();
    Writer writer(
        "awkward.mar",
        {.attributes = {Attribute::number("not a number", std::nan("")), Attribute::text("_NCProperties", "theirs"),
                        Attribute::text("long", std::string(100000, 'a')), Attribute::text("quote", "\"\\\n\x1b"),
                        Attribute::number("yes", true), Attribute::numbers<float>("none", {})}});
    put_constant(writer, {.name = "x", .type = integer, .shape = {3}, .axis_names = {"y"}}, ramp<int>(3));
    put_constant(writer, {.name = "y", .type = integer, .shape = {2, 3}, .axis_names = {"x", "y"}}, ramp<int>(6, 10));
    put_constant(writer, {.name = "longer", .type = integer, .shape = {5}, .axis_names = {"y"}}, ramp<int>(5, 20));
    put_constant(writer, {.name = "z/a", .type = integer, .shape = {2}, .axis_names = {"a/b"}}, ramp<int>(2, 30));
    put_constant(writer, {.name = "e\u0301", .type = integer, .shape = {2}, .axis_names = {"z"}}, ramp<int>(2, 40));
    put_constant(writer, {.name = "nothing", .type = integer, .shape = {0, 2}}, ramp<int>(0));
    put_constant(
        writer,
        {.name = "old", .type = type_of<float>(), .shape = {2}, .attributes = {Attribute::number("_FillValue", -9.0)}},
        ramp<float>(2));
    const auto step = writer.define({.name = "step", .type = integer, .shape = {2}});
    const auto ragged = writer.define({.name = "ragged", .type = integer, .shape = {0, 0}, .local = true});
    writer.begin_step(4);
    writer.put(step, Box::whole({2}), ramp<int>(2, 50));
    writer.put(ragged, Box::whole({1, 2}), ramp<int>(2));
    writer.put(ragged, Box::whole({1, 3}), ramp<int>(3));
    writer.end_step();
    writer.close();
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)()> kinds{
        {"ocean", ocean}, {"particles", particles}, {"series", series}, {"awkward", awkward}};
    if (argc != 2 || !kinds.contains(argv[1])) {
        std::cerr << "usage: sample-dump ocean|particles|series|awkward\n";
        return 2;
    }
    kinds.at(argv[1])();
}
