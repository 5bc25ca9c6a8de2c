#include <muster/formats/array/hdf5/views.hpp>

#include <muster/base/fail.hpp>

#include <set>

namespace muster::formats::hdf5 {
namespace {

using Inode = std::pair<std::uint64_t, std::uint64_t>;

Inode inode_of(FileIdentity identity) { return {identity.device, identity.inode}; }

std::set<Inode> sources_of(const FileParts& view) {
    std::set<Inode> sources;
    for (const Part& part : view.parts) {
        std::ranges::transform(part.elements->other_files(), std::inserter(sources, sources.end()), inode_of);
    }
    sources.erase(inode_of(view.file->identity()));
    return sources;
}

// Otherwise they can be joined as any files are.
bool share_a_name(const FileParts& view, std::span<const FileParts* const> files,
                  std::span<const std::size_t> sources) {
    std::set<std::string_view> names;
    const auto repeats = [&](const FileParts* file) {
        return std::ranges::any_of(file->parts, [&](const Part& part) { return !names.insert(part.name()).second; });
    };
    return repeats(&view) || std::ranges::any_of(sources, [&](std::size_t i) { return repeats(files[i]); });
}

}  // namespace

std::vector<std::size_t> find_viewed_files(const Context& context, std::span<const FileParts* const> files,
                                           const ArrayInputOptions& options) {
    std::multimap<Inode, std::size_t> positions;
    std::vector<std::size_t> viewed;
    for (const FileParts* view : files) {
        const std::set<Inode> sources = view != nullptr ? sources_of(*view) : std::set<Inode>();
        if (sources.empty()) {
            continue;
        }
        if (!options.output.empty() && sources.contains(inode_of(status_of(options.output).identity))) {
            fail(Fault::usage, "{}: writing it would harm the input {}, which is a view of it", options.output,
                 view->name());
        }
        for (std::size_t i = positions.empty() ? 0 : files.size(); i < files.size(); ++i) {
            if (files[i] != nullptr) {
                positions.emplace(inode_of(files[i]->file->identity()), i);
            }
        }
        std::vector<std::size_t> given;
        for (const Inode& source : sources) {
            for (auto [one, end] = positions.equal_range(source); one != end; ++one) {
                given.push_back(one->second);
            }
        }
        if (!share_a_name(*view, files, given)) {
            continue;
        }
        const std::string& first = files[std::ranges::min(given)]->name();
        if (places_pieces(options.placing)) {
            throw Error(Fault::usage, fmt::format("{}: is a view of {}, and no piece beside it", view->name(), first),
                        "give the view without the options that place pieces, or the pieces without the view");
        }
        context.omit(fmt::format("{}{}: read only through the view {}; all else is left out", first,
                                 given.size() > 1 ? fmt::format(" and {} more", given.size() - 1) : "", view->name()));
        viewed.insert(viewed.end(), given.begin(), given.end());
    }
    return viewed;
}

}  // namespace muster::formats::hdf5
