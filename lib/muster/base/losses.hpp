#pragma once

#include <muster/base.hpp>

namespace muster {

/// What salvaging gives up of one input. The losses wait here until it is known what is left.
class MUSTER_INTERNAL Losses {
public:
    /// More are only counted.
    static constexpr std::size_t most_listed = 20;

    /// `message` names the input. `bytes` is how many of its bytes are lost with it, if that is known.
    void add(std::string message, std::uint64_t bytes = 0);
    /// Throws `error` unless it is a loss that we were asked to salvage around.
    void add(const Context& context, const Error& error, std::string_view remark = "");

    /// Runs `read`, and adds what it throws. False if it threw.
    template <class Read>
    bool attempt(const Context& context, const Read& read) {
        try {
            read();
            return true;
        } catch (const Error& error) {
            add(context, error);
            return false;
        }
    }

    /// Passes them to `Context::loss`. The last one says what was `kept`, unless that is empty.
    void report(const Context& context, std::string_view input, std::string_view kept) const;

private:
    std::vector<std::string> messages_;
    std::uint64_t unlisted_ = 0;
    std::uint64_t unlisted_bytes_ = 0;
};

}  // namespace muster
