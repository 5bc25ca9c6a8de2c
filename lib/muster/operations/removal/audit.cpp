#include <muster/operations/removal/audit.hpp>

#include <fmt/core.h>

namespace muster::operations {
namespace {

std::string text_of(const Accounts::Line& line) {
    return fmt::format("{}{}: {}", line.input, line.inputs > 1 ? fmt::format(" and {} more", line.inputs - 1) : "",
                       line.entry.text);
}

}  // namespace

void name_omissions(const Context& context, const Accounts& accounts) {
    for (const Accounts::Line& line : accounts.lines()) {
        if (line.entry.verdict == Account::Verdict::not_carried) {
            context.omit(text_of(line));
        }
    }
}

Audit::Audit(const Context& caller) : context_(caller) {
    context_.on_note = [this, &caller](const std::string& message) {
        last_note_ = message;
        if (caller.on_note) {
            caller.on_note(message);
        }
    };
    context_.on_omission = [this, &caller] {
        first_omission_ = first_omission_.value_or(last_note_);
        if (caller.on_omission) {
            caller.on_omission();
        }
    };
    context_.on_loss = [this, &caller](const std::string& message) {
        has_losses_ = true;
        if (caller.on_loss) {
            caller.on_loss(message);
        }
    };
}

void Audit::read(const Accounts& accounts) {
    name_omissions(context_, accounts);
    for (const Accounts::Line& line : accounts.lines()) {
        if (line.entry.verdict == Account::Verdict::unproved && first_doubt_.empty()) {
            first_doubt_ = text_of(line);
        }
    }
}

std::string Audit::objection() const {
    if (has_losses_) {
        return "a part of them is missing or damaged";
    }
    return first_omission_.value_or(first_doubt_);
}

}  // namespace muster::operations
