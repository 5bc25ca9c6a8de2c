#include "targets.hpp"

#include <muster/base/text/parse.hpp>
#include <muster/formats/array/adios/adios.hpp>
#include <muster/formats/array/adios/layout.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/formats/trace/otf2/module/read/framing.hpp>

namespace muster::fuzz {
namespace {

using formats::adios::BlockIndex;

void find_writers(const formats::adios::Layout& layout, const BlockIndex& index) {
    const BlockIndex::OpenFile open = [&](std::uint32_t number) {
        const std::string path = layout.data_file(number);
        return status_of(path).type == FileStatus::Type::regular ? std::make_shared<InputFile>(path) : nullptr;
    };
    for (const auto& [step, entries] : index.steps()) {
        const BlockIndex::Ranks ranks = index.ranks_at(step, open);
        for (const auto& entry : entries) {
            std::ignore = BlockIndex::writers_of(entry.second, ranks, open, [](std::size_t) { return as_bytes("a"); });
        }
    }
}

}  // namespace

void inspect_bp(Case& input) {
    with_and_without_salvage([&](const Context& context) {
        for (const Input& set : list_inputs(context, input.arguments())) {
            std::ignore = formats::adios::recognise(set.file->head(formats::Format::head_size));
            if (const formats::adios::Layout layout = formats::adios::inspect(context, *set.file); layout.index) {
                find_writers(layout, *layout.index);
            }
        }
    });
}

void inspect_otf2([[maybe_unused]] Case& input) {
#ifdef MUSTER_HAVE_OTF2
    // Far smaller than any that libotf2 allows, so that a small file has several chunks.
    const auto chunk_size = static_cast<std::uint64_t>(
        std::max<std::int64_t>(to_integer(input.option("chunk").value_or("")).value_or(256), 1));
    for (const std::string& path : input.arguments()) {
        attempt([&] { formats::otf2::check_anchor(path); });
        attempt([&] { std::ignore = formats::otf2::is_by_score_p(path); });
        attempt([&] { formats::otf2::check_definition_file(path, chunk_size); });
        attempt([&] { std::ignore = formats::otf2::check_event_file(path, chunk_size); });
    }
#endif
}

}  // namespace muster::fuzz
