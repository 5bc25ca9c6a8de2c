#pragma once

// The one place that reads accounts: it tells the user what is not carried, and says whether the inputs may go.

#include <muster/base/account.hpp>

#include <optional>

namespace muster::operations {

/// Names what the inputs hold and their readers do not hand on. For every command that writes data.
MUSTER_INTERNAL void name_omissions(const Context& context, const Accounts& accounts);

/// Hears of everything that an operation leaves out, from its readers, its join and its sink.
class MUSTER_INTERNAL Audit {
public:
    explicit Audit(const Context& caller);
    Audit(const Audit&) = delete;
    Audit& operator=(const Audit&) = delete;

    /// For all the work that is audited. What it hears goes on to the caller.
    [[nodiscard]] const Context& context() const { return context_; }

    void read(const Accounts& accounts);
    /// Why the inputs hold, or may hold, more than the output. Empty if all is proved to be carried.
    [[nodiscard]] std::string objection() const;

private:
    Context context_;
    std::string last_note_;
    std::optional<std::string> first_omission_;
    std::string first_doubt_;
    bool has_losses_ = false;
};

}  // namespace muster::operations
