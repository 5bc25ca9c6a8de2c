#pragma once

#include <muster/trace/slice.hpp>

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::trace {

struct OpenState {
    Time start;
    NameId name;
    Bytes attributes;
    /// For whoever keeps the stack.
    std::uint64_t tag = 0;
};

/// The states that are open on one location, outermost first.
class MUSTER_INTERNAL StateStack {
public:
    [[nodiscard]] std::span<const OpenState> states() const { return states_; }

    void enter(OpenState state);
    /// Where the state lies that a leave of this name closes: the innermost of that name, if there is one.
    /// Throws if leaves keep passing over so many states that the time would grow with the square of the events.
    [[nodiscard]] std::optional<std::size_t> find(NameId name);
    OpenState remove(std::size_t position);
    /// Enters and leaves as these events of `slice` do.
    void replay(const Slice& slice, std::span<const Event> events);

private:
    std::vector<OpenState> states_;
    /// Only for a deep stack, so that leaves which close nothing do not each search all of it.
    std::unique_ptr<std::unordered_map<NameId, std::size_t>> counts_;
    /// How many more states the leaves may pass over.
    std::int64_t crossings_left_ = std::int64_t{1} << 28U;
};

/// The states that are open on every location.
class MUSTER_INTERNAL OpenStates {
public:
    [[nodiscard]] StateStack& of(Location location) { return stacks_[location]; }
    void replay(const Slice& slice);
    /// In ascending order of location.
    [[nodiscard]] std::vector<std::pair<Location, const StateStack*>> stacks() const;
    /// A grouped slice of their enters.
    [[nodiscard]] Slice enters() const;

private:
    std::unordered_map<Location, StateStack, LocationHash> stacks_;
};

}  // namespace muster::trace
