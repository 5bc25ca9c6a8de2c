#include <muster/array/native/verify.hpp>

#include <muster/array/codec/value_range.hpp>
#include <muster/array/copy/work_limit.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/native/catalogue.hpp>
#include <muster/array/native/source.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/container/index.hpp>
#include <muster/container/scanner.hpp>

namespace muster::array {
namespace {

void verify_chunk(const Context& context, const Source& source, const ChunkAddress& address) {
    const Chunk& chunk = *address.chunk;
    const Variable& variable = source.variables()[address.variable];
    const ElementType type{.kind = variable.type.kind, .size = chunk.element_size};
    const Coords cell = volume(chunk.grain) <= max_tile_size / static_cast<std::int64_t>(type.size)
                            ? chunk.grain
                            : slab_shape(chunk.grain, max_tile_size / 16 / static_cast<std::int64_t>(type.size));
    TileCache cache(context);
    Bytes cells;
    for_each_cell(chunk.box, cell, chunk.box, [&](const Box& part, std::int64_t position) {
        source.read(address, View::in(cells, type.size, part), {.cache = &cache, .wanted = &chunk.box});
        // A search trusts the summaries, so each must be right by itself.
        source.scan_summaries(address, position, position, [&](std::int64_t /*position*/, const TileSummary* stored) {
            const ValueSummary found = value_summary(type, cells, variable.fill);
            // Another machine's long doubles have no order here, and ours have none there.
            const bool may_lack_range = type.size > sizeof(double) && (found.range.empty() || stored->range.empty());
            if (!std::ranges::equal(stored->range, found.range) && !may_lack_range) {
                fail(Fault::damaged, "{}: the stored range of {} is not that of its cells", source.name(),
                     describe(variable, address.step));
            }
            if (stored->counts && *stored->counts != found.counts) {
                fail(Fault::damaged, "{}: the stored counts of {} are not those of its cells", source.name(),
                     describe(variable, address.step));
            }
        });
    });
}

}  // namespace

void verify_native(const Context& context, const InputPointer& file) {
    file->spool(context.tmpdir);
    const auto held = file->hold();
    const container::Reader reader(file, container::FileKind::array, last_array_frame);
    Catalogue catalogue(context);
    container::Scanner scanner(reader);
    for (container::Frame frame; scanner.next(frame);) {
        reader.decode(frame, [&] { catalogue.add(frame.header.type, frame.payload(), frame.ref); });
    }
    container::Index(reader).require_exactly(catalogue.finish());
}

void verify_cells(const Context& context, const Source& source) {
    WorkLimit work_limit(context);
    std::set<std::pair<std::uint32_t, std::size_t>> sound_origins;
    for (std::size_t variable = 0; variable < source.variables().size(); ++variable) {
        for (const Step step : source.steps_of(variable)) {
            Field field = source.field(variable, step);
            std::erase_if(field.chunks, [](const Chunk& chunk) { return chunk.is_made_up || chunk.box.empty(); });
            if (!std::ranges::all_of(field.chunks,
                                     [&](const Chunk& chunk) { return work_limit.take(source, chunk); })) {
                throw WorkLimit::refusal(source.name(), source.variables()[variable], field.shape);
            }
            for (const Chunk& chunk : field.chunks) {
                if (chunk.origins != 0 && sound_origins.emplace(chunk.origins, chunk.box.axes()).second) {
                    static_cast<void>(source.origins({variable, step, &chunk}));
                }
            }
            parallel_for(context, field.chunks.size(),
                         [&](std::size_t i) { verify_chunk(context, source, {variable, step, &field.chunks[i]}); });
        }
    }
}

}  // namespace muster::array
