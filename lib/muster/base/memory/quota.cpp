#include <muster/base/memory/quota.hpp>

#include <muster/base/fail.hpp>

namespace muster {

Quota::Quota(const Context& context, std::string_view what, std::uint64_t bytes_each)
    : claim_(context), what_(what), bytes_each_(bytes_each), most_(2 * largest_whole(context) / bytes_each) {}

void Quota::require(std::uint64_t count) {
    if (count > most_) {
        throw Error(Fault::limit, fmt::format("the {} are past the limit of {}", what_, most_),
                    fmt::format("each {} bytes of --memory allow one more", bytes_each_));
    }
    claim_.hold(std::min(count * bytes_each_ / 2, claim_.room()));
}

}  // namespace muster
