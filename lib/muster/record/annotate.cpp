#include <muster/record/annotate.h>

#include <muster/record/session.hpp>

#include <bit>

namespace muster::record {
namespace {

NameId name_of(Lane& lane, std::string_view text) {
    auto found = lane.own_names.find(text);
    if (found == lane.own_names.end()) {
        found = lane.own_names.emplace(text, lane.journal().name(std::string(text), "")).first;
    }
    return found->second;
}

void enter(const char* name) {
    if (Session* const session = Session::recording(); session != nullptr && name != nullptr) {
        Lane& lane = session->journal.lane();
        lane.own_states.push_back(name_of(lane, name));
        lane.add(Entry::Type::enter, lane.ticks(), lane.own_states.back());
    }
}

void leave() {
    if (Session* const session = Session::recording()) {
        session->journal.lane().leave_own_state();
    }
}

void counter(const char* name, double value) {
    if (Session* const session = Session::recording(); session != nullptr && name != nullptr) {
        Lane& lane = session->journal.lane();
        lane.add({.ticks = lane.ticks(),
                  .name = name_of(lane, name),
                  .type = Entry::Type::counter,
                  .number = std::bit_cast<std::uint64_t>(value)});
    }
}

}  // namespace
}  // namespace muster::record

extern "C" [[gnu::visibility("default")]] const muster_annotations muster_annotations_1{
    muster::record::enter, muster::record::leave, muster::record::counter};
