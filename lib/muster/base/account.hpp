#pragma once

// What became of all that an input holds. Inputs are deleted or replaced only if their accounts show no gap.

#include <muster/base.hpp>

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace muster {

/// A reader's account of one input. What no reader has looked at counts as not carried, so an account proves nothing
/// until it is closed.
class MUSTER_INTERNAL Account {
public:
    enum class Verdict : bool {
        not_carried,  ///< The input has it, and the reader does not hand it on, or not as it is.
        unproved,     ///< Nothing is known to be missing, but nothing shows that the result is whole either.
    };
    struct Entry {
        Verdict verdict = Verdict::not_carried;
        /// A whole clause without the file's name, so that the same entries of many files can be told as one.
        std::string text;
        auto operator<=>(const Entry&) const = default;
    };
    /// Further entries are summed up in one.
    static constexpr std::size_t most_entries = 20;

    /// As in "the title above its header is left out".
    void omit(std::string text) { enter({.verdict = Verdict::not_carried, .text = std::move(text)}); }
    /// As in "nothing states the array's shape, so a last piece may be missing; --shape does".
    void doubt(std::string text) { enter({.verdict = Verdict::unproved, .text = std::move(text)}); }
    /// Takes over the entries of a part of the input.
    void include(const Account& part);
    /// The reader has walked all of its input, and carries whatever it has not entered.
    void close() { is_closed_ = true; }

    [[nodiscard]] bool is_closed() const { return is_closed_; }
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

private:
    void enter(Entry entry);

    std::vector<Entry> entries_;
    bool is_closed_ = false;
};

/// The accounts of many inputs, in which entries that say the same are one.
class MUSTER_INTERNAL Accounts {
public:
    struct Line {
        Account::Entry entry;
        /// The first of the inputs that have it.
        std::string input;
        std::uint64_t inputs = 1;
    };

    /// One that is not closed gets a line that says so.
    void add(const std::string& input, const Account& account);
    void add(const Line& line);

    [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

private:
    std::vector<Line> lines_;
};

}  // namespace muster
