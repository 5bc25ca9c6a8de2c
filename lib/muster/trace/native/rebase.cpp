#include <muster/trace/native/rebase.hpp>

#include <muster/base/threads/parallel.hpp>
#include <muster/container/scanner.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/native/file.hpp>
#include <muster/trace/native/indexer.hpp>
#include <muster/trace/native/layout.hpp>

namespace muster::trace::native {
namespace {

Catalogue shifted_catalogue(Catalogue catalogue, Time offset) {
    catalogue.summary = shifted_summary(std::move(catalogue.summary), offset);
    for (auto& [rank, points] : catalogue.clocks) {
        for (ClockPoint& point : points) {
            point.at = shifted_time(point.at, offset);
        }
    }
    return catalogue;
}

// In order, while another thread reads and verifies the next ones.
void for_each_frame(const Context& context, const File& file, const std::function<void(container::Frame&)>& visit) {
    constexpr std::size_t batch_bytes = std::size_t{1} << 19U;
    constexpr std::size_t in_flight = 4;
    container::Scanner scanner(file.reader());
    run_pipeline(context, file.reader().file().size() > in_flight * batch_bytes ? in_flight : 1, [&]() -> Task {
        const auto frames = std::make_shared<std::vector<container::Frame>>();
        std::size_t bytes = 0;
        for (container::Frame frame; bytes < batch_bytes && file.scan(scanner, frame);) {
            bytes += frames->emplace_back(std::exchange(frame, {})).bytes.size();
        }
        if (frames->empty()) {
            return nullptr;
        }
        return [&visit, frames]() -> Commit { return [&visit, frames] { std::ranges::for_each(*frames, visit); }; };
    });
}

}  // namespace

void rebase(const Context& context, const InputPointer& input, Time offset, std::span<const Correction> corrections,
            OutputFile& output) {
    const auto held = input->hold();
    File file(context, input);
    Indexer indexer{.catalogue = shifted_catalogue(file.read_catalogue(), offset)};
    container::Writer writer(output, container::FileKind::trace, file.reader().header().flags);

    // The record goes after the file's last definitions, where the catalogue has it too; in an ordered file that is
    // before the first block.
    std::vector<Correction>& all = indexer.catalogue.definitions.corrections;
    all.insert(all.end(), corrections.begin(), corrections.end());
    DefinitionsMark nothing;
    Bytes record = encode_definitions({.corrections = {corrections.begin(), corrections.end()}}, nothing);
    std::vector<container::FrameRef> places;
    for_each_frame(context, file, [&](container::Frame& frame) {
        const container::FrameType type = frame.header.type;
        if (!record.empty() && (type == catalogue_frame || (file.is_ordered() && type == block_frame))) {
            writer.append(
                container::seal(definitions_frame, container::pack(std::exchange(record, {}), context.level)));
        }
        if (type != catalogue_frame) {
            frame.header.base = type == definitions_frame ? frame.header.base : shifted_time(frame.header.base, offset);
            places.resize(frame.ref.sequence + 1);
            places.back() = writer.append(frame.header, frame.payload());
        }
        context.progress(frame.ref.end(), input->size());
    });

    file.index()->scan(
        index_key(Table::blocks, whole_file, earliest_time, 0),
        index_key(Table::checkpoints, {.rank = max_rank, .thread = UINT32_MAX}, latest_time, last_sequence),
        [&](container::IndexKey key, ByteReader& value) {
            const std::uint64_t sequence = container::get_frame_ref(value).sequence;
            if (sequence >= places.size()) {
                throw Malformed("the index lists a frame that the file lacks");
            }
            key[time_in_key] = shifted_time(key[time_in_key], offset);
            key.back() = static_cast<std::int64_t>(places[sequence].sequence);
            Bytes moved;
            put_frame_ref(moved, places[sequence]);
            moved.append(value.bytes(value.remaining()));
            indexer.entries.add(key, moved);
            return true;
        });
    indexer.finish(writer, context.level);
}

}  // namespace muster::trace::native
