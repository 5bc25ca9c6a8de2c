#pragma once

#include <muster/base/memory/quota.hpp>
#include <muster/trace/slice.hpp>

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::trace {

/// Bytes that are mostly absent, and then take the room of one pointer.
class RareBytes {
public:
    RareBytes() = default;
    RareBytes(Bytes bytes) : bytes_(bytes.empty() ? nullptr : std::make_unique<Bytes>(std::move(bytes))) {}

    operator ByteView() const { return bytes_ ? ByteView(*bytes_) : ByteView(); }

private:
    std::unique_ptr<Bytes> bytes_;
};

struct OpenState {
    Time start;
    NameId name;
    RareBytes attributes;
    /// For whoever keeps the stack.
    std::uint64_t tag = 0;
};

/// The states that are open on one location, outermost first.
class MUSTER_INTERNAL StateStack {
public:
    StateStack() = default;
    /// It keeps `OpenStates::weight` there.
    explicit StateStack(std::uint64_t& weight) : weight_(&weight) {}

    [[nodiscard]] std::span<const OpenState> states() const { return states_; }

    void enter(OpenState state) {
        crossings_left_ += most_crossings;
        count(state, 1);
        states_.push_back(std::move(state));
    }
    /// Where the state lies that a leave of this name closes: the innermost of that name, if there is one.
    /// Throws if leaves keep passing over so many states that the time would grow with the square of the events.
    [[nodiscard]] std::optional<std::size_t> find(NameId name) {
        return !states_.empty() && states_.back().name == name ? states_.size() - 1 : find_below_top(name);
    }
    OpenState remove(std::size_t position) {
        OpenState state = std::move(states_[position]);
        position + 1 == states_.size() ? states_.pop_back()
                                       : void(states_.erase(states_.begin() + static_cast<std::ptrdiff_t>(position)));
        count(state, -1);
        return state;
    }
    /// Enters and leaves as these events of `slice` do.
    void replay(const Slice& slice, std::span<const Event> events);

private:
    /// For each state, on average.
    static constexpr std::int64_t most_crossings = 4096;

    [[nodiscard]] std::optional<std::size_t> find_below_top(NameId name);
    void count(const OpenState& state, std::int64_t change) {
        if (counts_) [[unlikely]] {
            (*counts_)[state.name] += change;
        }
        if (weight_ != nullptr) {
            *weight_ += change * (1 + ByteView(state.attributes).size() / 64);
        }
    }

    std::vector<OpenState> states_;
    std::uint64_t* weight_ = nullptr;
    /// Only for a deep stack, so that leaves which close nothing do not each search all of it.
    std::unique_ptr<std::unordered_map<NameId, std::size_t>> counts_;
    /// How many more states the leaves may pass over.
    std::int64_t crossings_left_ = std::int64_t{1} << 28U;
};

/// The states that are open on every location.
class MUSTER_INTERNAL OpenStates {
public:
    [[nodiscard]] StateStack& of(Location location) { return stacks_.try_emplace(location, *weight_).first->second; }
    void replay(const Slice& slice);
    /// How many there are, with one more for each 64 bytes of their attributes.
    [[nodiscard]] std::uint64_t weight() const { return *weight_; }
    /// In ascending order of location.
    [[nodiscard]] std::vector<std::pair<Location, const StateStack*>> stacks() const;
    /// A grouped slice of their enters.
    [[nodiscard]] Slice enters() const;

private:
    std::unordered_map<Location, StateStack, LocationHash> stacks_;
    std::unique_ptr<std::uint64_t> weight_ = std::make_unique<std::uint64_t>();
};

/// For the weight of states that are only followed, and of those that are copied or made into rows.
[[nodiscard]] inline Quota quota_for_following(const Context& context) {
    return {context, "states that are open at one time", 64};
}
[[nodiscard]] inline Quota quota_for_listing(const Context& context) {
    return {context, "states that are open at this time", 256};
}

}  // namespace muster::trace
