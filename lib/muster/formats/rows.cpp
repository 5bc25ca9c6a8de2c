// The list of the formats. Where content could be of two, the earlier one has it.

#include <muster/array/native/sink.hpp>
#include <muster/array/native/source.hpp>
#include <muster/container/file_header.hpp>
#include <muster/formats/array/adios/adios.hpp>
#include <muster/formats/array/flat/fortran.hpp>
#include <muster/formats/array/flat/npy.hpp>
#include <muster/formats/array/flat/raw.hpp>
#include <muster/formats/array/hdf5/formats.hpp>
#include <muster/formats/array/mitgcm/mitgcm.hpp>
#include <muster/formats/array/xdmf/format.hpp>
#include <muster/formats/array/zarr/zarr.hpp>
#include <muster/formats/registry.hpp>
#include <muster/formats/trace/chrome/format.hpp>
#include <muster/formats/trace/mpe/alog/format.hpp>
#include <muster/formats/trace/mpe/clog/format.hpp>
#include <muster/formats/trace/mpe/clog2/format.hpp>
#include <muster/formats/trace/mpe/rlog/format.hpp>
#include <muster/formats/trace/otf2/format.hpp>
#include <muster/formats/trace/perfetto/format.hpp>
#include <muster/formats/trace/table/format.hpp>
#include <muster/trace/native/sink.hpp>
#include <muster/trace/native/source.hpp>

namespace muster::formats {
namespace {

bool recognise_mar(ByteView head) { return container::looks_like(container::FileKind::array, head); }

void open_mtr(const TraceSurvey& survey) {
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        // Definitions take many times their stored size, so files that have many are opened one at a time.
        constexpr std::uint64_t small_catalogue = std::uint64_t{1} << 16U;
        auto part = std::make_shared<std::optional<trace::Part>>(
            trace::native::open_unless_large(survey.context, file, survey.as_it_comes, small_catalogue));
        return [&survey, file, part] {
            survey.add(*part ? std::move(**part) : trace::native::open(survey.context, file, survey.as_it_comes));
        };
    });
}

const ArrayFormat mar_format{
    {.name = "mar", .title = "muster arrays", .extensions = ".mar", .recognise = recognise_mar},
    {.open = array::open_native, .create = array::create_native, .data_model = array::DataModel::whole}};

const TraceFormat mtr_format{
    {.name = "mtr", .title = "muster trace", .extensions = ".mtr", .recognise = trace::native::recognise},
    {.open = open_mtr,
     .create = trace::native::create_sink,
     .capacity = {.parts = DefinitionParts::all(), .is_exact = true}}};

constexpr auto array_rows =
    std::to_array<const Format*>({&mar_format, &npy::format, &raw::format, &fortran::format, &hdf5::netcdf_format,
                                  &hdf5::format, &zarr::format, &xdmf::format, &mitgcm::format, &adios::format});

constexpr auto trace_rows = std::to_array<const Format*>(
    {&mtr_format, &clog2::format, &clog::format, &alog::format, &rlog::format, &rlog::per_rank_format, &otf2::format,
     &chrome::format, &perfetto::format, &table::tsv_format, &table::csv_format, &table::jsonl_format});

}  // namespace

std::span<const Format* const> formats_of(Half half) {
    return half == Half::array ? std::span<const Format* const>(array_rows) : trace_rows;
}

}  // namespace muster::formats
