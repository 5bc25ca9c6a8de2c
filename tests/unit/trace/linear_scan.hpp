#pragma once

// What the searches must find, worked out by going through a sorted model from its start.

#include <trace/model.hpp>

#include <optional>

namespace muster::test {

struct ModelState {
    trace::Time start = 0;
    std::optional<trace::Time> end;
    trace::Location location;
    std::size_t depth = 0;
    std::string name;

    bool operator==(const ModelState&) const = default;
};

struct ModelMessage {
    trace::Time sent = 0;
    trace::Time received = 0;
    trace::Rank sender = 0;
    trace::Rank receiver = 0;
    int tag = 0;

    bool operator==(const ModelMessage&) const = default;
};

struct LinearScan {
    explicit LinearScan(const Model& ordered);

    /// In the order of their enters.
    std::vector<ModelState> states;
    /// In the order of their later ends.
    std::vector<ModelMessage> messages;
    /// For each event: its state's place in `states`, and that state's depth just then.
    std::vector<std::optional<std::size_t>> state_of;
    std::vector<std::optional<std::size_t>> depth_of;
};

/// A model with its files: per rank or merged, with blocks small enough to have many checkpoints, or a table.
class Sample {
public:
    /// From `pick`.
    Sample();

    [[nodiscard]] const trace::Trace& trace() const { return *trace_; }
    /// That of some event, or beside it, or outside all of them.
    [[nodiscard]] trace::Time any_time() const;
    /// All, or some.
    [[nodiscard]] trace::RankSet any_ranks() const;

    Folder folder;
    Context context;
    ModelShape shape;
    Model events;

private:
    std::optional<trace::Trace> trace_;
};

}  // namespace muster::test
