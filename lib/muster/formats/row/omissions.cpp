#include <muster/formats/row/omissions.hpp>

#include <fmt/core.h>

namespace muster::formats {

void Omissions::drop(std::string_view what, std::uint64_t count) {
    if (count > 0) {
        details_[what] += count;
    }
}

void Omissions::drop_attribute(std::string_view owner, std::string_view name) {
    if (attributes_++ == 0) {
        first_attribute_ = fmt::format("'{}' of {}", name, owner.empty() ? "the file" : fmt::format("'{}'", owner));
    }
}

void Omissions::alter(const Misfit& misfit, const std::function<std::string()>& place) {
    if (!context_->lossy) {
        throw Error(Fault::limit, fmt::format("{}: {} cannot hold {}, as {}", file_, format_, misfit.what, place()),
                    fmt::format("with --lossy they are {}", misfit.remedy));
    }
    ++misfits_[{misfit.what, misfit.remedy}];
}

void Omissions::report() const {
    for (const auto& [misfit, count] : misfits_) {
        context_->omit(fmt::format("{}: {} cannot hold {}: {} {}", file_, format_, misfit.first, count, misfit.second));
    }
    std::string details;
    for (const auto& [what, count] : details_) {
        details += fmt::format("{}{}: {} left out", details.empty() ? "" : "; nor for ", what, count);
    }
    if (!details.empty()) {
        context_->omit(fmt::format("{}: {} has no place for {}", file_, format_, details));
    }
    if (attributes_ > 0) {
        context_->omit(fmt::format("{}: {} has no place for the attribute {}{}", file_, format_, first_attribute_,
                                   attributes_ > 1 ? fmt::format(", and {} more", attributes_ - 1) : ""));
    }
}

}  // namespace muster::formats
