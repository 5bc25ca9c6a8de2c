#pragma once

// Copy, verify, commit and delete: the course of every merge, of arrays and of traces, on one process or on many.

#include <muster/operations/output.hpp>
#include <muster/operations/removal/audit.hpp>
#include <muster/operations/removal/input_state.hpp>

namespace muster::operations {

/// The processes that do a conversion together. All of them make each call. This one is a process by itself.
class MUSTER_INTERNAL Team {
public:
    /// `context` must pass on all that it hears to the root's audit.
    explicit Team(const Context& context) : context_(&context) {}
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    virtual ~Team() = default;

    [[nodiscard]] const Context& context() const { return *context_; }
    [[nodiscard]] virtual bool is_root() const { return true; }
    /// Whether some inputs are on disks that the root cannot reach.
    [[nodiscard]] virtual bool has_local_inputs() const { return false; }
    /// On the root, everyone's bytes end to end. By then its audit has heard all that was said anywhere.
    [[nodiscard]] virtual Bytes gather(Bytes own) { return own; }
    /// The root's bytes.
    [[nodiscard]] virtual Bytes broadcast(Bytes bytes) { return bytes; }

    virtual void open(const Output& output) { file_.emplace(output.open()); }
    /// On the root.
    [[nodiscard]] virtual OutputFile& file() { return *file_; }
    virtual void commit() { file_->commit(); }

private:
    const Context* context_;
    std::optional<OutputFile> file_;
};

/// The steps that differ from one kind of merge to another. All processes make each call, in this order.
class MUSTER_INTERNAL Conversion {
public:
    /// Is told of the inputs that this process answers for, before they are read. A later call adds to an earlier one.
    using Claim = std::function<void(std::span<const Input>)>;

    Conversion() = default;
    Conversion(const Conversion&) = delete;
    Conversion& operator=(const Conversion&) = delete;
    virtual ~Conversion() = default;

    /// The inputs, as on the command line.
    [[nodiscard]] virtual std::span<const std::string> arguments() const = 0;
    /// Returns the accounts of the inputs that it has claimed.
    [[nodiscard]] virtual Accounts open(const Claim& claim) = 0;
    /// To the team's output.
    virtual void write() = 0;
    /// Throws unless that reads back with the inputs' values. What else differs is an omission.
    virtual void verify() = 0;
};

/// `audit` is that of the team's context.
MUSTER_INTERNAL void convert(Team& team, Audit& audit, Conversion& conversion, const Output& output);

}  // namespace muster::operations
