#include <muster/base/io/zero_tail.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>

namespace muster {

ZeroTail::ZeroTail(InputFile& file) : file_(&file), start_(file.size()) {
    constexpr std::size_t most_at_a_time = std::size_t{1} << 20U;
    Bytes block;
    for (std::size_t size = 256; start_ > 0; size = std::min(16 * size, most_at_a_time)) {
        block.resize(std::min<std::uint64_t>(size, start_));
        start_ -= block.size();
        file.read(start_, block);
        if (const std::size_t last = as_text(block).find_last_not_of('\0'); last != std::string_view::npos) {
            start_ += last + 1;
            return;
        }
    }
}

void ZeroTail::throw_damage() const { throw_damaged(file_->name(), start_, "only zeros follow"); }

}  // namespace muster
