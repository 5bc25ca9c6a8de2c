#include <muster/formats/trace/occurrence.hpp>

#include <muster/trace/time.hpp>

#include <fmt/core.h>

namespace muster::formats {

void alter(Omissions& omissions, const Omissions::Misfit& misfit, trace::Location location, trace::Time time) {
    omissions.alter(misfit,
                    [&] { return fmt::format("on rank {} at time {}", location.rank, trace::seconds_text(time)); });
}

void leave_out(Omissions& omissions, const Occurrence& event) {
    constexpr std::array<std::string_view, trace::kind_names.size()> plurals{
        "enters", "leaves", "instants", "sends", "receives", "collectives", "counters", "flows"};
    alter(omissions, {.what = plurals[static_cast<std::size_t>(event.kind)]}, event);
}

void drop_message_details(Omissions& omissions, const trace::Definitions& definitions, const Occurrence& message) {
    const trace::CommunicatorId communicator = message.detail.communicator;
    omissions.drop("communicators of messages",
                   communicator == 0 || definitions.communicators[communicator].key == "world" ? 0 : 1);
    omissions.drop("names of messages", message.name == 0 ? 0 : 1);
}

}  // namespace muster::formats
