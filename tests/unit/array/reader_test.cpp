#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/array/reader.hpp>
#include <muster/array/writer.hpp>

#include <filesystem>
#include <numeric>
#include <random>

namespace muster::test {
namespace {

constexpr std::int64_t table_rows = 40;
constexpr std::int64_t table_columns = 30;

// Each cell of "T" holds its place in C order. The two ranks have 20 rows each.
std::vector<std::string> write_halves(const Folder& folder) {
    std::vector<std::string> paths;
    for (const std::int64_t rank : {0, 1}) {
        paths.push_back(folder / ("half." + std::to_string(rank) + ".mar"));
        array::Writer writer(paths.back(), {.rank = rank, .writers = 2});
        const auto table =
            writer.define({.name = "T", .type = array::type_of<int>(), .shape = {table_rows, table_columns}});
        const auto flags = writer.define({.name = "flags", .type = array::type_of<bool>(), .shape = {6}});
        std::vector<int> cells(table_rows / 2 * table_columns);
        std::iota(cells.begin(), cells.end(), rank * cells.size());
        writer.begin_step(4);
        writer.put(table, {{rank * table_rows / 2, 0}, {table_rows / 2, table_columns}}, cells);
        writer.put(flags, {{rank * 3}, {3}}, std::array{true, false, rank == 1});
        writer.end_step();
        writer.close();
    }
    return paths;
}

TEST_CASE("a reader fills the caller's buffer with any strided box", "[array]") {
    const Folder folder;
    const array::Reader reader(write_halves(folder), {.threads = static_cast<unsigned>(GENERATE(1, 3)),
                                                      .memory = GENERATE(1U << 12U, 1U << 30U)});
    std::mt19937 random(1);
    const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
    for (int round = 0; round < 100; ++round) {
        array::Box box;
        array::Coords strides;
        for (const std::int64_t length : {table_rows, table_columns}) {
            const std::int64_t start = below(length);
            const std::int64_t stride = (1 + below(7)) * (below(2) == 0 ? 1 : -1);
            box.origin.push_back(start);
            box.shape.push_back(1 + below(1 + (stride > 0 ? length - 1 - start : start) / std::abs(stride)));
            strides.push_back(stride);
        }
        std::vector<int> expected;
        for (std::int64_t y = 0; y < box.shape[0]; ++y) {
            for (std::int64_t x = 0; x < box.shape[1]; ++x) {
                expected.push_back(static_cast<int>((box.origin[0] + y * strides[0]) * table_columns + box.origin[1] +
                                                    x * strides[1]));
            }
        }
        std::vector<int> cells(expected.size(), -1);
        reader.read_into(cells, "T", 4, box, strides);
        REQUIRE(cells == expected);
        REQUIRE(reader.read("T", 4, box, strides).as<int>() == expected);
    }
    CHECK(reader.read("flags", 4).as<bool>() == std::vector{true, false, false, true, false, true});
}

TEST_CASE("a reader refuses a buffer that does not fit", "[array]") {
    const Folder folder;
    const array::Reader reader(write_halves(folder));
    const array::Box four{.origin = {0, 0}, .shape = {2, 2}};
    std::vector<int> three(3, -1);
    std::vector<float> reals(4);
    CHECK(error_of([&] { reader.read_into(three, "T", 4, four); }).value().fault() == Fault::usage);
    CHECK(three == std::vector{-1, -1, -1});
    CHECK_THAT(message_of([&] { reader.read_into(reals, "T", 4, four); }), Contains("int32"));
}

TEST_CASE("arrays are opened, copied and read from temporaries alone", "[array]") {
    const Folder folder;
    const std::vector<std::string> paths = write_halves(folder);
    const auto open = [&] { return formats::open_arrays(Context{.tmpdir = folder.path()}, list_inputs({}, paths)); };
    const auto sink = formats::create_array_sink(Context{.level = 3}, {.path = folder / "row.npy"});
    const array::Selection row = select(open(), {.variables = {"T[21, :3]"}, .steps = "4"});
    CHECK(!std::filesystem::exists(folder / "row.npy"));
    copy(open(), row, *sink);
    CHECK(array::Reader({folder / "row.npy"}).read("row", 0).as<int>() == std::vector{630, 631, 632});
    const array::Reader reader(open());
    CHECK(reader.read("T", 4, {.origin = {39, 29}, .shape = {1, 1}}).as<int>() == std::vector{1199});
}

}  // namespace
}  // namespace muster::test
