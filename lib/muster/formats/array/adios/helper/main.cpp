// read-adios: answers muster's questions about BP sets, one at a time, until muster hangs up.

#include <muster/base/helper/server/server.hpp>
#include <muster/formats/array/adios/helper/open_set.hpp>
#include <muster/formats/array/adios/helper/watch.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <list>

namespace muster::formats::adios {
namespace {

// The library never closes a data file of an open set.
bool is_short_of_descriptors() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const int next = ::fcntl(helper::channel, F_DUPFD, 0);
    ::close(next);
    return next < 0 || static_cast<rlim_t>(next) > limit.rlim_cur / 2;
}

class RecentSets {
public:
    OpenSet& find(const protocol::Request& request) {
        constexpr std::uint64_t most_metadata = std::uint64_t{1} << 22U;
        if (is_short_of_descriptors()) {
            sets_.clear();
        }
        const auto found = std::ranges::find(sets_, request.path, &Entry::path);
        if (found != sets_.end()) {
            sets_.splice(sets_.begin(), sets_, found);
            return sets_.front().set;
        }
        std::uint64_t held = 0;
        sets_.remove_if([&](const Entry& entry) { return (held += entry.weight) > most_metadata; });
        return sets_.emplace_front(request).set;
    }

private:
    struct Entry {
        explicit Entry(const protocol::Request& request)
            : path(request.path), weight(request.metadata_size + (1U << 16U)), set(path, request.version) {}
        std::string path;
        std::uint64_t weight;
        OpenSet set;
    };
    std::list<Entry> sets_;
};

std::string answer(std::string_view question) {
    static RecentSets sets;
    const auto request = helper::decoded<protocol::Request>(question);
    set_limits(request);
    return sets.find(request).answer(request);
}

}  // namespace
}  // namespace muster::formats::adios

int main() {
    muster::helper::serve(
        [](std::string_view question, int /*file*/) { return muster::formats::adios::answer(question); });
}
