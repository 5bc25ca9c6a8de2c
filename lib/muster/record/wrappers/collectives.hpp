#pragma once

#include <muster/record/wrappers/collective_rules.hpp>
#include <muster/record/wrappers/handler.hpp>

namespace muster::record::handlers {

using trace::Operation;

inline journal::Collective collective_of(Call& call, const Communicator& on, const rules::Part& part) {
    return {.own = {.bytes = std::max<std::int64_t>(part.bytes, trace::unknown),
                    .peer = part.root == MPI_ROOT ? call.session.rank : on.groups->world_rank(part.root),
                    .communicator = on.id},
            .begin = call.begin,
            .sent = part.sent,
            .received = part.received};
}

/// Only after the real call has accepted the arguments may the rule read them.
std::optional<journal::Collective> apply_rule(Call& call, int code, const CommunicatorPointer& on, const auto& rule,
                                              auto... all) {
    if (code != MPI_SUCCESS || !on) {
        return std::nullopt;
    }
    return collective_of(call, *on, call.ask([&] { return rule(*on->groups, all...); }));
}

constexpr auto blocking(Operation operation, auto rule) {
    return [=](Call& call, Run run, auto... all) {
        const CommunicatorPointer on = call.communicator(from_end(all...));
        call.enter(asked_of(on));
        const int code = run();
        if (std::optional<journal::Collective> collective = apply_rule(call, code, on, rule, all...)) {
            collective->own.number = on->collectives++;
            log_collective(call, call.name, operation, *collective);
        }
        return code;
    };
}

/// The instance is counted when the call is made, since they may complete in any order.
constexpr auto non_blocking(Operation operation, auto rule) {
    return [=](Call& call, Run run, auto... all) {
        const CommunicatorPointer on = call.communicator(from_end<1>(all...));
        Request& request = new_request(call);
        call.enter({.communicator = asked_of(on).communicator, .request = request.id});
        const int code = run();
        request.operation = operation;
        request.collective = apply_rule(call, code, on, rule, all...);
        if (request.collective) {
            request.collective->own.number = on->collectives++;
            request.collective->own.request = call.outcome.request = request.id;
        }
        return keep_request(call, request, code, from_end(all...));
    };
}

/// Ranks may start these in different orders, so each is counted on a communicator of its own.
constexpr auto persistent(Operation operation, auto rule) {
    return [=](Call& call, Run run, auto... all) {
        const CommunicatorPointer on = call.communicator(from_end<2>(all...));
        Request& request = new_request(call, true);
        call.enter(asked_of(on));
        const int code = run();
        request.operation = operation;
        request.communicator = code == MPI_SUCCESS && on ? call.session.communicators.derive(*on, on->groups) : nullptr;
        request.collective = apply_rule(call, code, request.communicator, rule, all...);
        if (request.collective) {
            request.collective->own.request = request.id;
        }
        return keep_request(call, request, code, from_end(all...));
    };
}

}  // namespace muster::record::handlers
