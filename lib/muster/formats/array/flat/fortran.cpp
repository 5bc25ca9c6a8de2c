#include <muster/formats/array/flat/fortran.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/flat/fortran_markers.hpp>

namespace muster::formats::fortran {
namespace {

StoredVariable variable_for(const Record& record, const RecordList& list, const Piece& piece) {
    if (record.states_byte_order && record.stored.big_endian != list.big_endian && record.stored.type.word_size() > 1) {
        throw Error(Fault::conflict,
                    fmt::format("{}: is {}-endian, and --records says otherwise of '{}'", piece.file->name(),
                                list.big_endian ? "big" : "little", record.name),
                    "a type without < or > has the file's byte order");
    }
    return {.name = record.name,
            .stored = {.type = record.stored.type, .big_endian = list.big_endian},
            .is_scalar = record.is_scalar};
}

void check_size(const Piece& piece, const Record& record, std::size_t number, std::span<const Extent> parts) {
    const array::ElementType& type = record.stored.type;
    const array::Coords shape = record.is_scalar ? array::Coords() : piece.padded_box(type.size).shape;
    std::uint64_t size = 0;
    for (const Extent& part : parts) {
        size += part.size;
    }
    if (const std::uint64_t needed = array::volume(shape) * type.size; size != needed) {
        throw Error(
            Fault::conflict,
            fmt::format("{}: record {} has the wrong size: {} bytes, where '{}' ({} {}) needs {}", piece.file->name(),
                        number + 1, size, record.name, array::to_text(shape), type.name(), needed),
            "check --records, --skip-records, --order, --shape, --grid and --ghost");
    }
}

std::unique_ptr<array::Source> open(const Context& context, const Piece& piece, const Placing& placing) {
    const std::vector<Record>& records = placing.records;
    if (records.empty()) {
        fail(Fault::usage, "{}: a Fortran unformatted file needs --records", piece.file->name());
    }
    RecordList list = find_records(*piece.file, piece.skip);
    const std::size_t first = std::min(placing.skip_records, list.records.size());
    const std::size_t steps = (list.records.size() - first) / records.size();
    std::vector<StoredVariable> variables;
    variables.reserve(records.size());
    for (const Record& record : records) {
        variables.push_back(variable_for(record, list, piece));
    }
    for (std::size_t number = first; number < list.records.size(); ++number) {
        const std::size_t variable = (number - first) % records.size();
        check_size(piece, records[variable], number, list.records[number]);
        if (variables[variable].extents.size() < steps) {
            variables[variable].extents.push_back(std::move(list.records[number]));
        }
    }
    if (!list.fault && (steps == 0 || first + steps * records.size() < list.records.size())) {
        list.fault =
            Error(Fault::truncated, fmt::format("{}: truncated at byte {}: step {} has {} of its {} records",
                                                piece.file->name(), piece.file->size(), steps,
                                                (list.records.size() - first) % records.size(), records.size()));
    }
    if (list.fault) {
        context.salvage_or_throw({list.fault->fault(), list.fault->what(), "--salvage uses the steps that are whole"},
                                 fmt::format("kept {} whole step{}", steps, steps == 1 ? "" : "s"));
    }
    array::Contents contents{
        .format = "fortran", .data_model = array::DataModel::elements, .cut_short = list.fault.has_value()};
    if (first > 0) {
        contents.account.omit("the records that --skip-records passes over are left out");
    }
    contents.account.close();
    for (std::size_t step = 0; step < steps; ++step) {
        const auto later = static_cast<std::int64_t>(step);
        if (piece.step > std::numeric_limits<array::Step>::max() - later) {
            fail(Fault::limit, "{}: its steps would be numbered past 64 bits", piece.file->name());
        }
        contents.steps.push_back(piece.step == array::no_step ? later : piece.step + later);
    }
    return open_stored(piece, std::move(contents), std::move(variables));
}

}  // namespace

const PieceFormat pieces{.probe = nullptr, .open = open};

}  // namespace muster::formats::fortran
