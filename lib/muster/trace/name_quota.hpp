#pragma once

#include <muster/base/memory/quota.hpp>
#include <muster/trace/event.hpp>

namespace muster::trace {

/// Names and communicators are looked up for each event, so they cannot spill. This counts them against the budget,
/// with room for what commands and sinks keep for each, and throws when they are too many.
class NameQuota {
public:
    explicit NameQuota(const Context& context) : quota_(context, "names and communicators, with their texts,", 640) {}

    void add(const Name& name) {
        add_one(name.text.size() + name.colour.size() + name.category.size() + name.layout.size());
    }
    void add(const Communicator& communicator) {
        weight_ += one_name;  // It takes twice the memory.
        add_one(communicator.key.size() + communicator.name.size() +
                (communicator.members.ranges().size() + communicator.remote.ranges().size()) * sizeof(RankList::Range));
    }
    /// Of a table that turns an input's ids into the trace's.
    void add_ids(std::uint64_t count) { quota_.require((weight_ += 2 * count) / one_name); }

private:
    /// Weights are in bytes of text. The first few of a name are free.
    static constexpr std::uint64_t one_name = 128;
    static constexpr std::uint64_t free_text = 32;

    void add_one(std::uint64_t text) {
        quota_.require((weight_ += one_name + text - std::min(text, free_text)) / one_name);
    }

    Quota quota_;
    std::uint64_t weight_ = 0;
};

}  // namespace muster::trace
