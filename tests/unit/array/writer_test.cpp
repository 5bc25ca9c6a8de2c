#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/reader.hpp>
#include <muster/array/text/listing.hpp>
#include <muster/array/text/text_sink.hpp>
#include <muster/array/writer.hpp>
#include <muster/formats/array_files.hpp>

#include <filesystem>

namespace muster::test {
namespace {

using namespace array;
using Paths = std::vector<std::string>;
using Texts = std::vector<std::string>;

Dataset open(const Context& context, const Paths& paths) {
    return formats::open_arrays(context, list_inputs(context, paths));
}

template <class Write>
std::string output_of(const Write& write) {
    OutputFile file = OutputFile::scratch("");
    write(file);
    const InputPointer back = file.read_back();
    return std::string(as_text(back->head(back->size())));
}

std::string cat(const Paths& paths, const Request& request = {}, const Context& context = {}) {
    const Dataset dataset = open(context, paths);
    return output_of([&](OutputFile& file) { copy(dataset, select(dataset, request), *create_text(file, {})); });
}

std::string convert(const Paths& paths, std::string_view format, const Request& request = {}) {
    const Context context;
    const Dataset dataset = open(context, paths);
    return output_of([&](OutputFile& file) {
        copy(dataset, select(dataset, request),
             *create_array_sink(context, formats::output_format(formats::Half::array, "", format), file));
    });
}

// Two ranks, and two steps of every sort of variable.
std::string write_rank(const Folder& folder, std::int64_t rank) {
    std::string path = folder / ("dump." + std::to_string(rank) + ".mar");
    Writer writer(path,
                  {.rank = rank,
                   .writers = 2,
                   .attributes = {Attribute::text("title", "a\trun"), Attribute::numbers<float>("dx", {0.5, 2})}});
    const auto x = writer.define({.name = "x", .type = type_of<float>(), .shape = {2}, .constant = true});
    const auto heat = writer.define({.name = "/fields/T",
                                     .type = type_of<std::int16_t>(),
                                     .shape = {2, 2},
                                     .axis_names = {"y", "x"},
                                     .fill = bytes_of<std::int16_t>(-9),
                                     .attributes = {Attribute::texts("units", {"K", "deg"})}});
    const auto label = writer.define({.name = "label", .type = string_type, .shape = {2}});
    const auto particles = writer.define({.name = "particles", .type = type_of<char>(), .shape = {0}, .local = true});
    const auto load = writer.define({.name = "load", .type = type_of<std::int64_t>()});
    const auto time = writer.define({.name = "time", .type = type_of<long double>()});
    const auto growing = writer.define({.name = "growing", .type = type_of<bool>(), .shape = {0}});
    writer.put(x, {{rank}, {1}}, std::array{0.5F + static_cast<float>(rank)});
    for (const Step step : {0, 10}) {
        writer.begin_step(step);
        writer.put(heat, {{rank, 0}, {1, 2}}, std::array<std::int16_t, 2>{static_cast<std::int16_t>(step + rank), -9});
        writer.put(label, {{rank}, {1}}, Texts{std::string(step / 5 + 3 * rank, 'a')});
        writer.put(particles, Box::whole({step / 10 + rank}),
                   std::string(step / 10 + rank, static_cast<char>('A' + rank)));
        writer.put_scalar(load, step * rank);
        writer.put_scalar(time, step / 4.0L);
        writer.reshape(growing, {step / 5});
        writer.put(growing, {{rank * step / 10}, {step / 10}},
                   std::span<const bool>(std::array{rank == 1}).first(step / 10));
        writer.end_step();
    }
    writer.close();
    return path;
}

struct Sample {
    Folder folder;
    Paths dumps{write_rank(folder, 0), write_rank(folder, 1)};
    std::string merged = folder / "all.mar";

    Sample() { write_file(merged, convert(dumps, "mar")); }
};

TEST_CASE("every sort of variable reads back, from dumps and merged", "[array][writer]") {
    const Sample sample;
    const Reader reader(GENERATE(true, false) ? sample.dumps : Paths{sample.merged});
    CHECK(reader.steps() == std::vector<Step>{0, 10});
    CHECK(reader.steps("x").empty());
    CHECK(reader.attributes().at(1) == Attribute::numbers<float>("dx", {0.5, 2}));
    CHECK(reader.variable("fields/T").axis_names == Texts{"y", "x"});
    CHECK(reader.read("x", 77).as<float>() == std::vector{0.5F, 1.5F});
    CHECK(reader.read("/fields/T", 10, {{0, 0}, {2, 1}}).as<std::int16_t>() == std::vector<std::int16_t>{10, 11});
    CHECK(reader.read("label", 0).as<std::string>() == Texts{"", "aaa"});
    CHECK(reader.read("label", 10).as<std::string>() == Texts{"aa", "aaaaa"});
    CHECK(reader.read("time", 10).as<long double>() == std::vector{2.5L});
    CHECK(reader.shape("growing", 0) == Coords{0});
    CHECK(reader.read("growing", 10).as<bool>() == std::vector{false, true});
    const std::vector<Values> blocks = reader.read_blocks("particles", 0);
    REQUIRE(blocks.size() == 2);
    CHECK(blocks[0].shape == Coords{0});
    CHECK((blocks[1].rank == 1 && blocks[1].as<char>() == std::vector{'B'}));
    CHECK(reader.read_blocks("load", 10).at(1).as<std::int64_t>() == Coords{10});

    CHECK_THAT(message_of([&] { return reader.read("x", 0).as<double>(); }), Contains("float32, not float64"));
    CHECK_THAT(message_of([&] { return reader.read("time", 5); }), Contains("no step 5"));
    CHECK_THAT(message_of([&] { return reader.read("x", 0, {{1}, {2}}); }), Contains("does not lie in"));
}

TEST_CASE("text and flat output show names, ranks and strings", "[array][text]") {
    const Sample sample;
    const Paths paths = GENERATE(true, false) ? sample.dumps : Paths{sample.merged};
    CHECK(cat(paths, {.variables = {"T[x=0, y=-1]"}}) == "step\ty\tx\tvalue\n0\t1\t0\t1\n10\t1\t0\t11\n");
    CHECK(cat(paths, {.variables = {"load"}, .steps = "last"}) == "step\trank\tvalue\n10\t0\t0\n10\t1\t10\n");
    CHECK(cat(paths, {.variables = {"ti*", "x"}, .steps = "10"}) ==
          "variable\tstep\ti0\tvalue\nx\t\t0\t0.5\nx\t\t1\t1.5\ntime\t10\t\t2.5\n");
    CHECK(convert(paths, "raw", {.variables = {"particles"}, .steps = "10"}) == "ABB");
    CHECK(convert(paths, "raw", {.variables = {"label"}}) == std::string("\0\0\0\0\0aaa\0\0aa\0\0\0aaaaa", 20));
    CHECK_THAT(message_of([&] { return convert(paths, "npy", {.variables = {"growing"}}); }), Contains("is 2 after 0"));
    CHECK_THAT(message_of([&] { return cat(paths, {.variables = {"T[z=0]"}}); }), Contains("'z' is not the name"));

    const Context context;
    const Dataset dataset = open(context, paths);
    const std::string json = output_of([&](OutputFile& file) {
        print_json(dataset, select(dataset, {.variables = {"T"}}), file, false, Ranges::all);
    });
    CHECK_THAT(json, Contains(R"("attributes":{"title":"a\trun","dx":[0.5,2]})") &&
                         Contains(R"("min":0,"max":11,"fill":-9,"attributes":{"units":["K","deg"]})"));
}

TEST_CASE("a lost rank is noticed where it leaves no hole", "[array][merge]") {
    const Sample sample;
    for (const char* name : {"particles", "load"}) {
        CHECK_THAT(message_of([&] { return cat({sample.dumps[0]}, {.variables = {name}}); }), Contains("rank 1 of 2"));
    }
    CHECK(cat({sample.dumps[0]}, {.variables = {"x[0]"}}) == "step\ti0\tvalue\n\t0\t0.5\n");
}

TEST_CASE("sixteen axes and indices past 32 bits", "[array][writer]") {
    const Folder folder;
    Coords shape(max_axes, 2);
    shape[3] = std::int64_t{1} << 40U;
    Box corner{Coords(max_axes, 1), Coords(max_axes, 1)};
    corner.origin[3] = shape[3] - 2;
    corner.shape[3] = 2;
    Writer writer(folder / "a.mar");
    writer.put(writer.define({.name = "z", .type = type_of<std::complex<float>>(), .shape = shape, .constant = true}),
               corner, std::vector<std::complex<float>>{{1, 2}, {3, -4}});
    writer.close();
    CHECK_THAT(cat({folder / "a.mar"}, {.variables = {"z[1,1,1,-1,1,1,1,1,1,1,1,1,1,1,1,1]"}}),
               Contains("\t1099511627775\t") && Contains("\t3-4j\n"));
    CHECK_THAT(message_of([&] { return convert({folder / "a.mar"}, "mar"); }), Contains("is missing"));
}

TEST_CASE("misuse of the writer is refused, and leaves the file sound", "[array][writer]") {
    const Folder folder;
    Writer writer(folder / "a.mar");
    const auto id = writer.define({.name = "T", .type = type_of<int>(), .shape = {2}});
    const std::array values{1, 2};
    CHECK_THAT(message_of([&] { return writer.define({.name = "/T"}); }), Contains("twice"));
    CHECK_THAT(message_of([&] { return writer.define({.name = "U", .shape = Coords(17, 1)}); }),
               Contains("limit of 16"));
    CHECK_THAT(message_of([&] { return writer.define({.name = "U", .fill = bytes_of(0.F)}); }), Contains("fill value"));
    CHECK_THAT(message_of([&] { writer.put(id, {{0}, {2}}, values); }), Contains("outside a step"));
    writer.begin_step(3);
    CHECK_THAT(message_of([&] { writer.put(id, {{1}, {2}}, values); }), Contains("does not lie in"));
    CHECK_THAT(message_of([&] { writer.put(id, {{0}, {2}}, values, {1}); }), Contains("2 values for a box of 4"));
    CHECK_THAT(message_of([&] { writer.put(id, {{0}, {2}}, std::array{1.F, 2.F}); }), Contains("given float32"));
    writer.put(id, {{0}, {2}}, values);
    CHECK_THAT(message_of([&] { writer.reshape(id, {3}); }), Contains("put already"));
    CHECK_THAT(message_of([&] { writer.close(); }), Contains("not been ended"));
    writer.end_step();
    CHECK_THAT(message_of([&] { writer.begin_step(3); }), Contains("ascend"));
    writer.close();
    CHECK_THAT(message_of([&] { writer.begin_step(4); }), Contains("closed"));
    CHECK_THAT(message_of([&] { return Writer(folder / "a.mar"); }), Contains("already exists"));
    CHECK(cat({folder / "a.mar"}) == "step\ti0\tvalue\n3\t0\t1\n3\t1\t2\n");
}

TEST_CASE("a dump that is copied as it is stays one rank's dump", "[array][damage]") {
    const Sample sample;
    const std::string bytes = read_file(sample.dumps[1]);
    write_file(sample.dumps[1], bytes.substr(0, bytes.size() - 1));
    const Context context{.salvage = true};
    const Dataset dataset = open(context, {sample.dumps[1]});
    write_file(sample.folder / "saved.mar", output_of([&](OutputFile& file) {
                   copy_as_is(dataset,
                              *create_array_sink(context, *formats::formats_of(formats::Half::array)[0], file));
               }));
    CHECK(cat({sample.dumps[0], sample.folder / "saved.mar"}) == cat({sample.merged}));
    CHECK_THAT(message_of([&] { return cat({sample.folder / "saved.mar"}); }), Contains("rank 0 of 2"));
}

}  // namespace
}  // namespace muster::test
