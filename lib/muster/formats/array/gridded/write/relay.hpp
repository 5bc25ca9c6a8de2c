#pragma once

#include <muster/base.hpp>

#include <functional>

namespace muster::formats::gridded {

/// Carries encoded chunks between the processes that fill one output. Process 0 is the root. All go through the chunks
/// in one order, so none can wait for another in a circle. Any call throws once another process has failed.
class MUSTER_INTERNAL Relay {
public:
    Relay() = default;
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    virtual ~Relay() = default;

    [[nodiscard]] virtual int process() const = 0;
    [[nodiscard]] virtual int processes() const = 0;
    /// How many bytes a process may have on their way before `send` waits. The same on all.
    [[nodiscard]] virtual std::uint64_t window() const = 0;
    /// Whether all processes see the output's folder. Collective, and before `begin`.
    [[nodiscard]] virtual bool shares_folder() = 0;

    /// Collective: returns the root's bytes.
    [[nodiscard]] virtual Bytes begin(Bytes bytes) = 0;
    /// With `has_sequel`, the chunk may wait to go with our next, which is also the next that the receiver wants.
    virtual void send(int receiver, std::uint64_t label, ByteView chunk, bool has_sequel) = 0;
    /// Valid until the next call. Throws unless it was sent with this label.
    [[nodiscard]] virtual ByteView receive(int sender, std::uint64_t label) = 0;
    /// Lets what was sent get on. To be called often.
    virtual void attend() = 0;
    /// Collective: the root visits the others' bytes.
    virtual void end(Bytes own, const std::function<void(ByteView)>& visit) = 0;
};

}  // namespace muster::formats::gridded
