#pragma once

#include <muster/trace/analysis/waits/dependencies.hpp>
#include <muster/trace/matching/spilling_matcher.hpp>

namespace muster::trace::waits {

/// A send or a receive.
struct MessageEnd {
    Time time = 0;
    /// Unset for a receive if the trace does not tell.
    Posting posting;
    /// The call that completes it. Empty for a send that does not block.
    CallSpan call;
    /// Of a receive: the last probe before it was posted, which may have done the waiting.
    CallSpan probe;
};

/// Pairs the ends of messages, and finds which has waited for the other.
class Messages {
public:
    Messages(const Context& context, Dependencies& dependencies) : matcher_(context), dependencies_(&dependencies) {}

    void add(const MessageKey& key, Kind kind, const MessageEnd& end) {
        if (!key.can_match()) {
            lone_receives += static_cast<std::uint64_t>(kind == Kind::recv);
        } else if (const std::optional<MessageEnd> other = matcher_.match(key, kind, end)) {
            kind == Kind::send ? pair(end, *other) : pair(*other, end);
        }
    }

    void finish() {
        matcher_.finish(
            [this](const MessageKey&, const MessageEnd& send, const MessageEnd& receive) { pair(send, receive); },
            [this](const MessageKey&, Kind kind, const MessageEnd&) {
                lone_receives += static_cast<std::uint64_t>(kind == Kind::recv);
            });
    }

    std::uint64_t matched = 0;
    std::uint64_t backward = 0;
    std::uint64_t lone_receives = 0;
    /// No state tells when they began.
    std::uint64_t bare_receives = 0;

private:
    void pair(const MessageEnd& send, const MessageEnd& receive) {
        ++matched;
        backward += static_cast<std::uint64_t>(receive.time < send.time);
        dependencies_->add(receive.call, send.posting, WaitKind::late_sender);
        dependencies_->add(receive.probe, send.posting, WaitKind::late_sender);
        // A send that ends just as the receive is posted has not needed it.
        if (receive.posting.time < send.call.to) {
            dependencies_->add(send.call, receive.posting, WaitKind::late_receiver);
        }
        // Without a thread for progress, a long message moves only while its receiver is in MPI.
        if (send.call.from == send.posting.time && receive.call.to == receive.time &&
            receive.call.from < send.call.to) {
            dependencies_->add_if_held(send.call, receive.posting.time, receive.call, WaitKind::late_receiver);
        }
    }

    SpillingMatcher<MessageEnd> matcher_;
    Dependencies* dependencies_;
};

}  // namespace muster::trace::waits
