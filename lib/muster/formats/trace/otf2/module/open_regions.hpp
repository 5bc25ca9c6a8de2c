#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/space.hpp>
#include <muster/trace/event.hpp>

#include <unordered_map>

namespace muster::formats::otf2 {

/// Where a name does not tell which region or calling context was entered, the enter has an attribute that does. The
/// leave has none, since `extract` makes leaves of its own. So the reader and the writer keep one of these for each
/// location.
class OpenRegions {
public:
    /// By default: whatever region the name stands for.
    struct Entered {
        Space space = Space::plain;
        std::uint32_t id = 0;
        bool operator==(const Entered&) const = default;
    };

    [[nodiscard]] bool empty() const { return count_ == 0; }

    void enter(trace::NameId name, Entered entered, DefinitionShare& share) {
        if (entered == Entered() && (empty() || !stacks_.contains(name))) {
            return;
        }
        std::vector<Entered>& stack = stacks_[name];
        if (stack.size() == stack.capacity()) {
            constexpr std::uint64_t stack_bytes = 96;
            share.add(stack.empty() ? stack_bytes : stack.size() * sizeof entered);
        }
        stack.push_back(entered);
        ++count_;
    }

    Entered leave(trace::NameId name) {
        const auto stack = empty() ? stacks_.end() : stacks_.find(name);
        if (stack == stacks_.end() || stack->second.empty()) {
            return {};
        }
        const Entered entered = stack->second.back();
        stack->second.pop_back();
        --count_;
        return entered;
    }

private:
    std::unordered_map<trace::NameId, std::vector<Entered>> stacks_;
    std::uint64_t count_ = 0;
};

}  // namespace muster::formats::otf2
