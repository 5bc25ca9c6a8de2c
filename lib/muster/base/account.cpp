#include <muster/base/account.hpp>

#include <algorithm>

namespace muster {
namespace {

Account::Entry summary_of_the_rest(Account::Verdict verdict) {
    return {.verdict = verdict,
            .text = verdict == Account::Verdict::not_carried ? "more is left out than is listed here"
                                                             : "more is in doubt than is listed here"};
}

}  // namespace

void Account::enter(Entry entry) {
    if (entries_.size() >= most_entries && std::ranges::count(entries_, entry) == 0) {
        entry = summary_of_the_rest(entry.verdict);
    }
    if (std::ranges::count(entries_, entry) == 0) {
        entries_.push_back(std::move(entry));
    }
}

void Account::include(const Account& part) {
    for (const Entry& entry : part.entries_) {
        enter(entry);
    }
}

void Accounts::add(const std::string& input, const Account& account) {
    for (const Account::Entry& entry : account.entries()) {
        add({.entry = entry, .input = input});
    }
    if (!account.is_closed()) {
        const Account::Entry unread{.verdict = Account::Verdict::unproved,
                                    .text = "muster cannot tell whether it has read all of it"};
        add({.entry = unread, .input = input});
    }
}

void Accounts::add(const Line& line) {
    auto known = std::ranges::find(lines_, line.entry, &Line::entry);
    if (known == lines_.end() && lines_.size() >= 2 * Account::most_entries) {
        const Account::Entry rest = summary_of_the_rest(line.entry.verdict);
        if (std::ranges::count(lines_, rest, &Line::entry) == 0) {
            lines_.push_back({.entry = rest, .input = line.input});
        }
    } else if (known == lines_.end()) {
        lines_.push_back(line);
    } else {
        known->inputs += line.inputs;
    }
}

}  // namespace muster
