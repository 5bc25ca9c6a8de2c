#include <array/model.hpp>
#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/reader.hpp>
#include <muster/array/writer.hpp>
#include <muster/formats/array_files.hpp>

#include <numeric>

namespace muster::test {
namespace {

using namespace array;
using Value = std::int32_t;
using Paths = std::vector<std::string>;

constexpr Value ghost_value = -99;
constexpr Value filler = -1;

Value true_value(const Coords& shape, const Coords& cell) { return static_cast<Value>(flat_index(shape, cell) * 100); }

struct Job {
    Context context;
    formats::ArrayInputOptions options;
    Request request;
    Layout layout;

    void run(const Paths& inputs, const std::string& path) const {
        const Dataset dataset = formats::open_arrays(context, list_inputs(context, inputs), options);
        OutputFile file = OutputFile::atomic(path, Overwrite::yes);
        const formats::Format& format = formats::output_format(formats::Half::array, path, "");
        copy(dataset, select(dataset, request), *formats::create_array_sink(context, format, file), layout);
        file.commit();
    }

    [[nodiscard]] std::vector<Value> values(const Paths& inputs, const Folder& folder) const {
        run(inputs, folder / "out.raw");
        const std::string bytes = read_file(folder / "out.raw");
        return Values{.type = type_of<Value>(), .elements = Bytes(as_bytes(bytes))}.as<Value>();
    }
};

Job random_job() {
    return {.context = {.threads = static_cast<unsigned>(pick::between(1, 4)),
                        .memory = pick::one_of<std::uint64_t>({64, 4096, 1U << 30U}),
                        .level = static_cast<int>(pick::between(0, 2)),
                        .salvage = pick::coin()}};
}

Layout random_layout(const Coords& shape) {
    return {.kind = pick::one_of<Layout::Kind>({Layout::Kind::coalesce, Layout::Kind::keep, Layout::Kind::grid}),
            .chunk = random_box(shape).shape};
}

// The ghost cells and the order must make no difference to what is read.
void write_dump(const std::string& path, const Coords& shape, const Box& box, std::int64_t rank, Value bias) {
    const Order order = pick::coin() ? Order::fortran : Order::c;
    const auto typed = [&](const Coords& list) { return order == Order::c ? list : reversed(list); };
    Coords ghost(shape.size());
    Box padded = box;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        ghost[axis] = pick::between(0, 3) / 3;
        padded = with_range(padded, axis, -ghost[axis], box.shape[axis] + ghost[axis]);
    }
    std::vector<Value> values;
    for (const Coords& cell : cells_of(padded)) {
        values.push_back(box.contains({cell, Coords(cell.size(), 1)}) ? true_value(shape, cell) + bias : ghost_value);
    }
    Writer writer(path, {.rank = rank, .level = static_cast<int>(pick::between(0, 1))});
    const VariableId id = writer.define({.name = "T", .type = type_of<Value>(), .shape = typed(shape), .order = order});
    writer.begin_step(5);
    writer.put(id, {typed(box.origin), typed(box.shape)}, values, typed(ghost));
    writer.end_step();
    writer.close();
}

Paths write_dumps(const Folder& folder, const Coords& shape, const std::vector<Box>& boxes, bool biased) {
    Paths paths;
    for (Value rank = 0; const Box& box : boxes) {
        paths.push_back(folder / ("dump." + std::to_string(rank) + ".mar"));
        write_dump(paths.back(), shape, box, rank, biased ? rank : 0);
        ++rank;
    }
    return paths;
}

struct RandomSelection {
    std::string text = "T[";
    std::vector<Coords> indices;

    explicit RandomSelection(const Coords& shape) : indices(shape.size()) {
        const Box box = random_box(shape);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const auto stride = pick::one_of<std::int64_t>({1, 1, 1, 2, 3, -1, -2, 0});
            const std::int64_t first = stride < 0 ? box.end(axis) - 1 : box.origin[axis];
            for (std::int64_t i = first; i >= box.origin[axis] && i < box.end(axis);
                 i += stride == 0 ? shape[axis] : stride) {
                indices[axis].push_back(i);
            }
            const std::int64_t stop = stride < 0 ? box.origin[axis] - 1 : box.end(axis);
            text += std::to_string(pick::coin() ? first : first - shape[axis]);
            text +=
                stride == 0 ? "," : ":" + (stop < 0 ? "" : std::to_string(stop)) + ":" + std::to_string(stride) + ",";
        }
        text += "]";
    }

    [[nodiscard]] std::vector<Value> of(const Coords& shape, const std::vector<Value>& dense) const {
        std::vector<Value> values;
        for (const Coords& cell : combinations(indices)) {
            values.push_back(dense[flat_index(shape, cell)]);
        }
        return values;
    }
};

std::vector<Value> painted(const Coords& shape, const std::vector<Box>& boxes, Overlap rule) {
    std::vector<Value> dense(volume(shape), filler);
    for (Value rank = 0; const Box& box : boxes) {
        for (const Coords& cell : cells_of(box)) {
            if (Value& value = dense[flat_index(shape, cell)]; value == filler || rule == Overlap::last) {
                value = true_value(shape, cell) + (rule == Overlap::refuse ? 0 : rank);
            }
        }
        ++rank;
    }
    return dense;
}

TEST_CASE("merging and extracting give what a dense array does", "[array][merge]") {
    check_property(250, [] {
        const Folder folder;
        const Coords shape = random_shape();
        std::vector<Box> boxes = random_decomposition(Box::whole(shape));
        for (std::int64_t extra = pick::between(0, 3); extra > 0; --extra) {
            boxes.insert(boxes.begin() + pick::between(0, std::ssize(boxes)), random_box(shape));
        }
        Job job = random_job();
        job.options.join.overlap = pick::one_of<Overlap>({Overlap::refuse, Overlap::first, Overlap::last});
        const Paths dumps = write_dumps(folder, shape, boxes, job.options.join.overlap != Overlap::refuse);
        const std::vector<Value> dense = painted(shape, boxes, job.options.join.overlap);

        job.layout = random_layout(shape);
        job.run(dumps, folder / "all.mar");
        expect(Reader({folder / "all.mar"}).read("T", 5).as<Value>() == dense, "the merged array");

        const RandomSelection selection(shape);
        const std::vector<Value> expected = selection.of(shape, dense);
        job.request.variables = {selection.text};
        expect(job.values(dumps, folder) == expected, "a region of the dumps");
        expect(job.values({folder / "all.mar"}, folder) == expected, "a region of the merged file");
        job.run(dumps, folder / "part.mar");
        expect(random_job().values({folder / "part.mar"}, folder) == expected, "a native extract, read again");
    });
}

TEST_CASE("missing cells are refused, kept or filled", "[array][merge]") {
    check_property(120, [] {
        const Folder folder;
        const Coords shape = random_shape();
        std::vector<Box> boxes = random_decomposition(Box::whole(shape));
        if (boxes.size() == 1) {
            return;
        }
        const Paths dumps = write_dumps(folder, shape, boxes, false);
        const Paths most(dumps.begin(), dumps.end() - 1);
        const std::vector<Value> whole = painted(shape, boxes, Overlap::refuse);
        const std::string lost = to_text(boxes.back());
        boxes.pop_back();

        Job job = random_job();
        job.layout = random_layout(shape);
        expect(message_of([&] { job.run(most, folder / "x.mar"); }).ends_with(lost), "the lost box is named");
        job.options.join.partial = true;
        job.run(most, folder / "holed.mar");
        job.options.join = {};
        job.run({folder / "holed.mar"}, folder / "again.mar");
        expect(job.values({folder / "again.mar", dumps.back()}, folder) == whole, "the rest completes it");
        job.options.join.fills = {std::to_string(filler)};
        job.run({folder / "again.mar"}, folder / "filled.mar");
        expect(random_job().values({folder / "filled.mar"}, folder) == painted(shape, boxes, Overlap::refuse),
               "filled");
    });
}

TEST_CASE("one cell on which two inputs disagree is found", "[array][merge]") {
    check_property(80, [] {
        const Folder folder;
        Coords shape = random_shape();
        shape.push_back(pick::between(1, 4));
        Paths dumps = write_dumps(folder, shape, random_decomposition(Box::whole(shape)), false);
        const Box cell{random_box(shape).origin, Coords(shape.size(), 1)};
        const std::string odd = *dumps.insert(dumps.begin() + pick::between(0, std::ssize(dumps)), folder / "odd.mar");
        write_dump(odd, shape, cell, 1000, 1);
        const std::string message = message_of([&] { random_job().run(dumps, folder / "all.mar"); });
        expect(message.find(odd) != std::string::npos, "the file is named");
        expect(message.find(std::to_string(true_value(shape, cell.origin) + 1)) != std::string::npos, "and its value");
    });
}

TEST_CASE("arrays of many tiles merge whatever the threads, memory and alignment", "[array][merge]") {
    const Coords shape{70, 96, 130};
    const Folder folder;
    std::vector<Value> dense(volume(shape));
    std::iota(dense.begin(), dense.end(), 0);
    const auto cut = GENERATE(32, 37);
    const std::size_t lower = cut * shape[1] * shape[2];
    for (const int rank : {0, 1}) {
        Writer writer(folder / (std::to_string(rank) + ".mar"), {.rank = rank, .writers = 2, .threads = 2});
        const auto id = writer.define({.name = "T", .type = type_of<Value>(), .shape = shape, .constant = true});
        writer.put(id, with_range(Box::whole(shape), 0, rank == 0 ? 0 : cut, rank == 0 ? cut : shape[0]),
                   rank == 0 ? std::span(dense).first(lower) : std::span(dense).subspan(lower));
        writer.close();
    }
    const Job job{.context = {.threads = GENERATE(1U, 3U), .memory = GENERATE(1U << 16U, 1U << 30U)}};
    job.run({folder / "0.mar", folder / "1.mar"}, folder / "all.mar");
    CHECK(static_cast<bool>(job.values({folder / "all.mar"}, folder) == dense));
}

}  // namespace
}  // namespace muster::test
