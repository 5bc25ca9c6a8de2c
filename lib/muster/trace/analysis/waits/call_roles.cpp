#include <muster/trace/analysis/waits/call_roles.hpp>

#include <muster/trace/analysis/name_kinds.hpp>

#include <map>

namespace muster::trace::waits {

Role role_of(const Name& name) {
    using enum Role;
    static const std::map<std::string_view, Role> known{{"MpiIrecvRequest", posts_request},
                                                        {"MpiIsendComplete", completes_request},
                                                        {"MpiRequestCancelled", cancels_request}};
    static const std::map<std::string_view, Role> calls{{"init", start_up},
                                                        {"init_thread", start_up},
                                                        {"finalize", shut_down},
                                                        {"iprobe", polling_probe},
                                                        {"improbe", polling_probe},
                                                        {"probe", probe},
                                                        {"mprobe", probe},
                                                        {"bsend", immediate},
                                                        {"request_get_status", test},
                                                        {"start", immediate},
                                                        {"startall", immediate},
                                                        {"request_free", immediate},
                                                        {"test", test},
                                                        {"testall", test},
                                                        {"testany", test},
                                                        {"testsome", test}};
    const std::string call = mpi_call_of(name);
    if (call.empty()) {
        return known.contains(name.text) ? known.at(name.text) : none;
    }
    if (const auto found = calls.find(call); found != calls.end()) {
        return found->second;
    }
    if (call.starts_with("wait")) {
        return wait;
    }
    if ((call.starts_with('i') && !call.starts_with("intercomm")) || call.ends_with("_init")) {
        return immediate;
    }
    return call.find("recv") != std::string::npos   ? receive
           : operation_of(call) != Operation::other ? collective
                                                    : other_call;
}

}  // namespace muster::trace::waits
