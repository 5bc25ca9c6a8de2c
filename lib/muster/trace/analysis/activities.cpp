#include <muster/trace/analysis/activities.hpp>

namespace muster::trace {

std::string Activity::label(const Definitions& definitions) const {
    switch (form) {
        case Form::state:
            return definitions.names[name].text;
        case Form::before:
            return name != 0 ? "work before " + definitions.names[name].text : "work in no state";
        case Form::start_up:
            return "start-up";
        default:
            return "an idle GPU";
    }
}

Activities::Activities(const Trace& trace) : quota_(trace.context()), plain_(trace.definitions().names.size()) {
    for (const Activity::Form form : {Activity::Form::start_up, Activity::Form::idle_gpu, Activity::Form::before}) {
        add({.form = form});
    }
}

ActivityId Activities::of(NameId name, const CallAttributes& call) {
    if (call.site.empty() && call.function.empty()) {
        return of(name);
    }
    key_.assign(reinterpret_cast<const char*>(&name), sizeof name)
        .append(call.site)
        .append(1, '\0')
        .append(call.function);
    const auto [entry, is_new] = with_site_.try_emplace(key_);
    if (is_new) {
        entry->second = add({.name = name, .site = std::string(call.site), .function = std::string(call.function)});
    }
    return entry->second;
}

ActivityId Activities::before(ActivityId state) {
    if (before_[state] == 0) {
        Activity work = all_[state];
        work.form = Activity::Form::before;
        const ActivityId added = add(std::move(work));
        before_[state] = added;
    }
    return before_[state];
}

ActivityId Activities::add(Activity activity) {
    // One takes about the memory of a name.
    quota_.add(Name{.text = activity.site, .category = activity.function});
    all_.push_back(std::move(activity));
    before_.push_back(0);
    return static_cast<ActivityId>(all_.size() - 1);
}

}  // namespace muster::trace
