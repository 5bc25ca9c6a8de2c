#include <muster/formats/array/netcdf/lists.hpp>

#include <fmt/core.h>

#include <set>

namespace muster::formats::netcdf {
namespace {

void check_list(const Context& context, const std::vector<CountedFile>& set, const ArrayInputOptions& options) {
    std::set<std::string_view> numbers;
    std::vector<std::string_view> names;
    for (const CountedFile& member : set) {
        if (numbers.insert(NumberedName(member.file->name()).digits).second) {
            names.emplace_back(member.file->name());
        }
    }
    const std::int64_t stated = set.front().stated;
    if (names.size() == 1) {
        set.front().file->account.doubt(fmt::format("it is one of {} files, and the others are not given", stated));
    } else {
        check_set_size(context, names, stated, options);
    }
}

}  // namespace

void check_lists(const Context& context, const std::vector<CountedFile>& files, const ArrayInputOptions& options) {
    using Key = std::tuple<std::string_view, std::string_view, std::int64_t>;
    std::map<Key, std::vector<CountedFile>> namesakes;
    for (const CountedFile& member : files) {
        const NumberedName name(member.file->name());
        namesakes[{name.before, name.after, member.stated}].push_back(member);
    }
    for (const auto& [key, members] : namesakes) {
        // As with tiles, one set may lie in a folder for each node; or each folder may have a set.
        std::set<std::string_view> numbers;
        std::map<std::string_view, std::vector<CountedFile>> folders;
        for (const CountedFile& member : members) {
            const NumberedName name(member.file->name());
            numbers.insert(name.digits);
            folders[name.folder].push_back(member);
        }
        if (numbers.size() == members.size()) {
            folders = {{"", members}};
        }
        for (const auto& [folder, set] : folders) {
            check_list(context, set, options);
        }
    }
}

}  // namespace muster::formats::netcdf
