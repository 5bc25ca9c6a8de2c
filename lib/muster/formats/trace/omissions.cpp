#include <muster/formats/trace/omissions.hpp>

#include <fmt/core.h>

namespace muster::formats {

void Omissions::lose(const Loss& loss, trace::Location location, trace::Time time) {
    if (!context_->lossy) {
        throw Error(Fault::limit,
                    fmt::format("{}: {} cannot hold {}, as on rank {} at time {}", file_, format_, loss.what,
                                location.rank, trace::seconds_text(time)),
                    fmt::format("with --lossy they are {}", loss.remedy));
    }
    ++losses_[{loss.what, loss.remedy}];
}

void Omissions::lose_kind(const Occurrence& event) {
    constexpr std::array<std::string_view, trace::kind_names.size()> plurals{
        "enters", "leaves", "instants", "sends", "receives", "collectives", "counters", "flows"};
    lose({.what = plurals[static_cast<std::size_t>(event.kind)]}, event);
}

void Omissions::drop(std::string_view what, std::uint64_t count) {
    if (count > 0) {
        details_[what] += count;
    }
}

void Omissions::drop_message_details(const trace::Definitions& definitions, const Occurrence& message) {
    const trace::CommunicatorId communicator = message.detail.communicator;
    drop("communicators of messages",
         communicator == 0 || definitions.communicators[communicator].key == "world" ? 0 : 1);
    drop("names of messages", message.name == 0 ? 0 : 1);
}

void Omissions::report() const {
    for (const auto& [loss, count] : losses_) {
        context_->omit(fmt::format("{}: {} cannot hold {}: {} {}", file_, format_, loss.first, count, loss.second));
    }
    std::string details;
    for (const auto& [what, count] : details_) {
        details += fmt::format("{}{}: {} left out", details.empty() ? "" : "; nor for ", what, count);
    }
    if (!details.empty()) {
        context_->omit(fmt::format("{}: {} has no place for {}", file_, format_, details));
    }
}

}  // namespace muster::formats
