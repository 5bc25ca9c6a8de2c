#pragma once

// Which slice a flow belongs to. To a viewer, states, instants and the ends of messages are all slices.

#include <muster/trace/event.hpp>

#include <algorithm>

namespace muster::formats::viewer {

enum class Binding : std::uint8_t {
    enclosing,  ///< The innermost state that is open.
    next,       ///< The slice that begins next on its location.
    previous,   ///< The one that began last, though it may have ended.
    own,        ///< The same, for a flow that the file has as a field of that slice.
    none,
};
constexpr std::array<std::string_view, 5> binding_names{"", "next", "previous", "own", "none"};
constexpr std::string_view name_of(Binding binding) { return binding_names[static_cast<std::size_t>(binding)]; }

/// Attributes of a flow.
constexpr std::string_view binding_key = "bp";
constexpr std::string_view tie_key = "tie";

/// What a flow's attributes tell a viewer.
struct FlowHints {
    Binding binding = Binding::enclosing;
    /// Orders the steps and ends that have one time, since the total order goes by their locations.
    std::uint32_t tie = 0;

    [[nodiscard]] static FlowHints of(ByteView attributes) {
        FlowHints hints;
        for (trace::AttributeReader reader(attributes); reader.next();) {
            const auto* text = std::get_if<std::string_view>(&reader.value());
            const auto* number = std::get_if<std::int64_t>(&reader.value());
            if (text != nullptr && reader.key() == binding_key) {
                const auto place = std::ranges::find(binding_names, *text) - binding_names.begin();
                hints.binding = static_cast<Binding>(place % std::ssize(binding_names));
            } else if (number != nullptr && reader.key() == tie_key) {
                hints.tie = static_cast<std::uint32_t>(*number);
            }
        }
        return hints;
    }

    [[nodiscard]] trace::Attributes attributes() const {
        trace::Attributes result;
        if (binding != Binding::enclosing) {
            result.add(binding_key, name_of(binding));
        }
        if (tie != 0) {
            result.add(tie_key, std::int64_t{tie});
        }
        return result;
    }
};

}  // namespace muster::formats::viewer
