#pragma once

#include <muster/base/context.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/trace/definitions.hpp>
#include <muster/trace/slice.hpp>

#include <map>

namespace muster::formats {

/// One event of a slice, as a sink sees it.
struct Occurrence {
    trace::Location location;
    trace::Time time;
    trace::Kind kind;
    trace::NameId name;
    const trace::Detail& detail;
    ByteView attributes;
};

/// Sorts `slice` now. The result calls `write` for each of its events, in the total order.
template <class Write>
[[nodiscard]] Commit in_time_order(std::shared_ptr<const trace::Slice> slice, Write write) {
    auto order = std::make_shared<const Buffer<trace::Position>>(time_order(*slice));
    return [slice = std::move(slice), order = std::move(order), write] {
        for (const trace::Position at : *order) {
            const trace::Event& event = slice->events[at.event];
            write(Occurrence{slice->runs[at.run].location, event.time, event.kind(), event.name, slice->detail(event),
                             slice->attributes(event)});
        }
    };
}

/// Events or values that a format cannot hold. Both texts are literals.
struct Loss {
    /// In the plural.
    std::string_view what;
    /// What `--lossy` does with them, as in "they are ...".
    std::string_view remedy = "left out";
};

/// Keeps account of what a sink does not write as it is.
class MUSTER_API Omissions {
public:
    Omissions(const Context& context, std::string file, std::string_view format)
        : context_(&context), file_(std::move(file)), format_(format) {}

    /// Throws, unless the context is lossy.
    void lose(const Loss& loss, trace::Location location, trace::Time time);
    void lose(const Loss& loss, const Occurrence& event) { lose(loss, event.location, event.time); }
    /// For an event whose kind the format lacks.
    void lose_kind(const Occurrence& event);
    /// Counts details that the format has no place for. `what` is a literal, in the plural.
    void drop(std::string_view what, std::uint64_t count = 1);
    /// Counts the name of a message, and its communicator unless that is the world.
    void drop_message_details(const trace::Definitions& definitions, const Occurrence& message);

    void report() const;

private:
    const Context* context_;
    std::string file_;
    std::string_view format_;
    std::map<std::pair<std::string_view, std::string_view>, std::uint64_t> losses_;
    std::map<std::string_view, std::uint64_t> details_;
};

}  // namespace muster::formats
