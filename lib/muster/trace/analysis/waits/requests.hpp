#pragma once

#include <muster/trace/analysis/waits/messages.hpp>

namespace muster::trace::waits {

struct OpenSend {
    MessageKey key;
    MessageEnd end;
};

/// The requests that are open on all ranks. A send waits here for the call that completes it.
class Requests {
public:
    struct Request {
        Posting posting;
        std::optional<OpenSend> send;
        /// The last one before it was posted.
        CallSpan probe;
    };

    Requests(const Context& context, Messages& messages)
        : quota_(context, "open requests", 384), messages_(&messages) {}

    /// It takes the place of one whose end the trace has not shown.
    Request& post(Rank rank, std::uint64_t id, Posting posting) {
        Request& request = all_[{rank, id}];
        give_up(request);
        request = {.posting = posting};
        quota_.require(all_.size());
        return request;
    }
    [[nodiscard]] Request take(Rank rank, std::uint64_t id) {
        const auto node = all_.extract({rank, id});
        return node ? node.mapped() : Request();
    }
    /// Its send has blocked no call.
    void give_up(const Request& request) {
        if (request.send) {
            messages_->add(request.send->key, Kind::send, request.send->end);
        }
    }
    void finish() {
        for (const auto& [key, request] : std::exchange(all_, {})) {
            give_up(request);
        }
    }

private:
    using Key = std::pair<Rank, std::uint64_t>;
    struct Hash {
        std::size_t operator()(const Key& key) const { return key.second * 0x9E3779B97F4A7C15 + key.first; }
    };

    Quota quota_;
    Messages* messages_;
    std::unordered_map<Key, Request, Hash> all_;
};

}  // namespace muster::trace::waits
