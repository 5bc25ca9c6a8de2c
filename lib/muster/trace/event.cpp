#include <muster/trace/event.hpp>

#include <muster/base/text/parse.hpp>

#include <algorithm>

namespace muster::trace {

std::optional<Kind> kind_named(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Kind>, 4> synonyms{
        {{"begin", Kind::enter}, {"end", Kind::leave}, {"exit", Kind::leave}, {"receive", Kind::recv}}};
    const std::string lower = lower_case(trim(name));
    if (const auto* found = std::ranges::find(kind_names, lower); found != kind_names.end()) {
        return static_cast<Kind>(found - kind_names.begin());
    }
    for (const auto& [word, kind] : synonyms) {
        if (word == lower) {
            return kind;
        }
    }
    return std::nullopt;
}

Operation operation_of(std::string_view name) {
    const std::string lower = lower_case(name);
    std::string_view call = lower;
    for (const std::string_view prefix : {"p", "mpi_", "i"}) {
        call.remove_prefix(call.starts_with(prefix) ? prefix.size() : 0);
    }
    for (const std::string_view suffix : {"_block", "v", "w"}) {
        call.remove_suffix(call.ends_with(suffix) ? suffix.size() : 0);
    }
    for (std::size_t operation = 0; operation < operation_names.size(); ++operation) {
        if (call == operation_names[operation]) {
            return static_cast<Operation>(operation);
        }
    }
    return call == "bcast" ? Operation::broadcast : Operation::other;
}

}  // namespace muster::trace
