#include <muster/formats/trace/losses.hpp>

#include <muster/base/bytes.hpp>

#include <fmt/core.h>

namespace muster::formats {

void Losses::add(const Context& context, const Error& error, std::string_view remark) {
    if (!context.salvage || !error.is_loss()) {
        throw Error(error);
    }
    messages_.push_back(fmt::format("{}{}{}", error.what(), remark.empty() ? "" : "; ", remark));
}

void Losses::report(const Context& context, const trace::Extent& kept) const {
    for (const std::string& message : messages_) {
        if (&message != &messages_.back()) {
            context.loss(message);
        } else if (kept.events == 0) {
            context.loss(message + "; no events were kept");
        } else {
            context.loss(fmt::format("{}; kept {} event{}, up to time {}", message, kept.events,
                                     kept.events == 1 ? "" : "s", trace::seconds_text(kept.last)));
        }
    }
}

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

}  // namespace muster::formats
