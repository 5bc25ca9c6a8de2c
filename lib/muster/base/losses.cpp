#include <muster/base/losses.hpp>

#include <fmt/core.h>

namespace muster {

void Losses::add(std::string message, std::uint64_t bytes) {
    if (messages_.size() < most_listed) {
        messages_.push_back(std::move(message));
    } else {
        ++unlisted_;
        unlisted_bytes_ += bytes;
    }
}

void Losses::add(const Context& context, const Error& error, std::string_view remark) {
    if (!context.salvage || !error.is_loss()) {
        throw Error(error);
    }
    add(fmt::format("{}{}{}", error.what(), remark.empty() ? "" : "; ", remark));
}

void Losses::report(const Context& context, std::string_view input, std::string_view kept) const {
    std::vector<std::string> lines = messages_;
    if (unlisted_bytes_ > 0) {
        lines.push_back(fmt::format("{}: lost {} more bytes in {} more places", input, unlisted_bytes_, unlisted_));
    } else if (unlisted_ > 0) {
        lines.push_back(fmt::format("{}: has {} more such losses", input, unlisted_));
    }
    if (!lines.empty() && !kept.empty()) {
        lines.back().append("; ").append(kept);
    }
    for (const std::string& line : lines) {
        context.loss(line);
    }
}

}  // namespace muster
