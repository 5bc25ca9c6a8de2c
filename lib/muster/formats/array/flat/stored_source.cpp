#include <muster/formats/array/flat/stored_source.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>

namespace muster::formats {
namespace {

using array::Box;
using array::Coords;
using array::View;

// Reads a box of an array in a file with few calls, none of them for much more than it needs.
class BoxReader {
public:
    // `layout` has the file's strides, and no data.
    BoxReader(InputFile& file, std::span<const Extent> extents, const array::StoredType& stored, const View& layout)
        : file_(&file), extents_(extents), stored_(stored), layout_(&layout) {}

    void read(const View& into) const {
        constexpr std::int64_t largest_read = std::int64_t{1} << 18U;
        // Passing over fewer bytes than this saves less than a call costs.
        constexpr std::int64_t least_gap = 4096;
        const Box& box = into.box;
        const auto outer = static_cast<std::size_t>(
            std::ranges::find_if(box.shape, [](std::int64_t n) { return n > 1; }) - box.shape.begin());
        const std::int64_t span = span_from(box, 0);
        if (span == static_cast<std::int64_t>(into.size_in_bytes()) && into.is_dense()) {
            read_run(box.origin, {into.data, into.size_in_bytes()});
            return;
        }
        const bool has_gaps = outer < box.axes() && layout_->strides[outer] - span_from(box, outer + 1) > least_gap;
        if (outer == box.axes() || (span <= largest_read && !has_gaps)) {
            thread_local Bytes run;
            run.resize(span);
            read_run(box.origin, run);
            copy({run.data(), stored_.type.size, box, layout_->strides}, into);
            return;
        }
        const std::int64_t step = has_gaps ? 1 : std::max<std::int64_t>(largest_read / layout_->strides[outer], 1);
        View part = into;
        for (std::int64_t done = 0; done < box.shape[outer]; done += step) {
            part.data = into.data + done * into.strides[outer];
            part.box.origin[outer] = box.origin[outer] + done;
            part.box.shape[outer] = std::min(step, box.shape[outer] - done);
            read(part);
        }
    }

private:
    // The bytes from the first cell to the last, over the axes from `first` on.
    [[nodiscard]] std::int64_t span_from(const Box& box, std::size_t first) const {
        auto span = static_cast<std::int64_t>(stored_.type.size);
        for (std::size_t axis = first; axis < box.axes(); ++axis) {
            span += (box.shape[axis] - 1) * layout_->strides[axis];
        }
        return span;
    }

    void read_run(const Coords& first, ByteSpan into) const {
        std::uint64_t offset = 0;
        for (std::size_t axis = 0; axis < first.size(); ++axis) {
            offset += (first[axis] - layout_->box.origin[axis]) * layout_->strides[axis];
        }
        ByteSpan rest = into;
        for (auto extent = extents_.begin(); !rest.empty(); ++extent) {
            const std::uint64_t passed = std::min(offset, extent->size);
            const std::size_t count = std::min(rest.size(), extent->size - passed);
            file_->read(extent->offset + passed, rest.first(count));
            rest = rest.subspan(count);
            offset -= passed;
        }
        array::normalise(into, stored_);
    }

    InputFile* file_;
    std::span<const Extent> extents_;
    array::StoredType stored_;
    const View* layout_;
};

Box reversed(const Box& box) { return {.origin = array::reversed(box.origin), .shape = array::reversed(box.shape)}; }

class StoredSource final : public array::Source {
public:
    StoredSource(const Piece& piece, array::Contents contents, std::vector<StoredVariable> variables)
        : file_(piece.file),
          shape_(piece.shape),
          box_{.origin = *piece.offset, .shape = *piece.count},
          padded_(piece.padded_box(1)),
          transposed_(piece.transposed),
          contents_(std::move(contents)),
          variables_(std::move(variables)) {
        contents_.identity = piece.identity;
        contents_.account.include(piece.account);
        for (const StoredVariable& variable : variables_) {
            contents_.variables.push_back(
                {.name = variable.name,
                 .type = variable.stored.type,
                 .axes = variable.is_scalar ? 0 : shape_.size(),
                 .axis_names = variable.is_scalar ? std::vector<std::string>() : piece.axis_names,
                 .constant = contents_.steps.empty() && !variable.extents.empty()});
            if (const std::string flaw = flaw_in(contents_.variables.back()); !flaw.empty()) {
                fail(Fault::usage, "{}: {}", file_->name(), flaw);
            }
            if (!array::fits(shape_, variable.stored.type.size)) {
                fail(Fault::limit, "{}: the shape {} is past the limit of an array's size", file_->name(),
                     array::to_text(shape_));
            }
        }
    }

    [[nodiscard]] const std::string& name() const override { return file_->name(); }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }

    [[nodiscard]] std::vector<array::Step> steps_of(std::size_t variable) const override {
        return contents_.variables[variable].constant ? std::vector{array::no_step} : contents_.steps;
    }

    [[nodiscard]] array::Field field(std::size_t variable, array::Step /*step*/) const override {
        constexpr std::size_t good_read = std::size_t{1} << 14U;
        const std::size_t size = variables_[variable].stored.type.size;
        array::Field field;
        array::Chunk chunk{.writer = contents_.identity.rank, .element_size = size};
        if (!variables_[variable].is_scalar) {
            const auto in_file_order = [&](const Coords& list) { return transposed_ ? array::reversed(list) : list; };
            field = {.shape = shape_, .window = Box::whole(shape_)};
            chunk.box = box_;
            chunk.grain = in_file_order(
                array::slab_shape(in_file_order(box_.shape), static_cast<std::int64_t>(good_read / size)));
        }
        field.chunks.push_back(std::move(chunk));
        return field;
    }

    void read(const array::ChunkAddress& address, const View& into, const array::ReadAhead& /*ahead*/) const override {
        const StoredVariable& variable = variables_[address.variable];
        const auto step = std::ranges::lower_bound(contents_.steps, address.step) - contents_.steps.begin();
        const Box stored_box = variable.is_scalar ? Box() : padded_;
        const View layout =
            View::dense(nullptr, variable.stored.type.size, transposed_ ? reversed(stored_box) : stored_box);
        const auto held = file_->hold();
        const BoxReader reader(*file_, variable.extents[step], variable.stored, layout);
        if (transposed_) {
            reader.read({into.data, into.element_size, reversed(into.box), array::reversed(into.strides)});
        } else {
            reader.read(into);
        }
    }

private:
    InputPointer file_;
    Coords shape_;
    Box box_;
    Box padded_;
    bool transposed_;
    array::Contents contents_;
    std::vector<StoredVariable> variables_;
};

}  // namespace

Box Piece::padded_box(std::size_t element_size) const {
    Box box{.origin = *offset, .shape = *count};
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        box.origin[axis] -= ghost[axis];
        box.shape[axis] += 2 * ghost[axis];
    }
    if (!array::fits(box.shape, element_size)) {
        fail(Fault::limit, "{}: a piece of {} is past the limit of an array's size", file->name(),
             array::to_text(box.shape));
    }
    return box;
}

void read_stored(InputFile& file, std::uint64_t begin, const array::StoredType& stored, const View& layout,
                 const View& into) {
    const Extent rest{.offset = begin, .size = UINT64_MAX};
    const auto held = file.hold();
    BoxReader(file, {&rest, 1}, stored, layout).read(into);
}

void read_stored(InputFile& file, std::uint64_t begin, const array::StoredType& stored, const Box& box,
                 const View& into) {
    read_stored(file, begin, stored, View::dense(nullptr, stored.type.size, box), into);
}

std::unique_ptr<array::Source> open_stored(const Piece& piece, array::Contents contents,
                                           std::vector<StoredVariable> variables) {
    return std::make_unique<StoredSource>(piece, std::move(contents), std::move(variables));
}

std::unique_ptr<array::Source> open_flat(const Piece& piece, std::string format) {
    const array::ElementType& type = piece.stored->type;
    const Coords shape = piece.padded_box(type.size).shape;
    const Extent extent{.offset = piece.skip, .size = array::volume(shape) * type.size};
    const std::uint64_t needed = extent.offset + extent.size;
    if (const std::uint64_t size = piece.file->size(); size < needed || (size > needed && !piece.is_followed)) {
        throw Error(
            size < needed ? Fault::truncated : Fault::damaged,
            fmt::format("{}: has the wrong size: {} bytes, where {} elements of {}{} need {}", piece.file->name(), size,
                        shape.empty() ? "1" : array::to_text(shape), type.name(),
                        piece.skip > 0 ? fmt::format(" after {} bytes", piece.skip) : "", needed),
            piece.stated_shape ? "" : "check --dtype, --shape, --grid, --ghost and --skip; or the file was cut");
    }
    array::Contents contents{
        .format = std::move(format),
        .data_model = piece.stated_shape ? array::DataModel::one_array : array::DataModel::elements};
    contents.account.close();
    if (piece.step != array::no_step) {
        contents.steps = {piece.step};
    }
    return open_stored(piece, std::move(contents),
                       {{.name = piece.name, .stored = *piece.stored, .extents = {{extent}}}});
}

}  // namespace muster::formats
