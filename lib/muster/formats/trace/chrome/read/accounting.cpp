#include <muster/formats/trace/chrome/read/accounting.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/chrome/common/roles.hpp>
#include <muster/formats/trace/chrome/read/event_source.hpp>

namespace muster::formats::chrome {
namespace {

constexpr const char* lost_ids = "pids and tids are left out where a process or a thread has a name";
constexpr const char* lost_names = "names and labels of processes and threads are left out where no event needs them";

bool is_one_of(char phase, std::string_view phases) { return phases.find(phase) != std::string_view::npos; }

void omit_key(std::string_view key, std::string_view owner, Account& account) {
    account.omit(fmt::format("\"{}\" {} is left out", key, owner));
}

void account_for_metadata(const Entry& entry, Account& account) {
    constexpr std::string_view owner = "of its metadata";
    const Entry::Texts& text = entry.text;
    account_for_keys(entry.extras, {}, owner, account);
    if (text.time.find_first_not_of("0.") != std::string_view::npos) {
        omit_bookkeeping("\"ts\" of its metadata is left out", account);
    }
    // Chrome itself gives all metadata this category.
    if (!text.category.empty() && text.category != "__metadata") {
        omit_key("cat", owner, account);
    }
    const auto require_text = [&](std::string_view key) {
        account_for_keys(entry.arguments, {key}, owner, account);
        if (const Fields fields(entry.arguments);
            fields.has(key) && !std::holds_alternative<std::string_view>(fields[key])) {
            omit_key(key, owner, account);
        }
    };
    if (text.role == role::location) {
        account_for_keys(entry.arguments, {"name", "rank", "thread", "location", "host"}, owner, account);
    } else if (text.name == "process_name" || text.name == "thread_name") {
        require_text("name");
    } else if (text.name == "process_labels") {
        require_text("labels");
    } else if (text.name == "process_sort_index" || text.name == "thread_sort_index") {
        account_for_keys(entry.arguments, {"sort_index"}, owner, account);
    } else {
        account.omit(fmt::format("the metadata \"{}\" is left out", text.name));
    }
}

// A script may have added to the entries that we wrote. A stray leave keeps all that it has.
void account_for_role(const Entry& entry, Account& account) {
    constexpr std::string_view owner = "of an entry that muster wrote";
    const std::string_view own = entry.text.role;
    if (std::ranges::count(role::counters, own) > 0) {
        account_for_keys(entry.arguments, {"value"}, owner, account);
        account_for_keys(entry.extras, {"attrs"}, owner, account);
    } else if (role::is_state(own) || own == "enter" || own == "instant") {
        account_for_keys(entry.extras, {"bind_id", "flow_in", "flow_out", "tie", "enter", "leave"}, owner, account);
    } else if (own == "flow") {
        account_for_keys(entry.extras, {}, owner, account);
    } else if (own != "leave") {
        account_for_keys(entry.arguments,
                         {"seq", "peer", "root", "tag", "bytes", "comm", "name", "op", "duration_ns", "attrs"}, owner,
                         account);
        account_for_keys(entry.extras, {"bind_id", "flow_in", "flow_out"}, owner, account);
    }
}

// Whether its pid and its tid can be read from what `name_of` makes.
bool names_its_ids(const Profile& profile, std::uint32_t track) {
    const PairTable::Entry& ids = profile.tracks.entries()[track];
    const auto process = profile.processes.find(ids.first);
    const auto thread = profile.threads.find(track);
    const bool shows_pid = ids.first.empty() || process == profile.processes.end() || process->second.name.empty() ||
                           (process->second.labels.empty() && to_integer(ids.first));
    return shows_pid && (ids.second.empty() || thread == profile.threads.end() || thread->second.name.empty());
}

}  // namespace

void account_for_keys(ByteView object, std::initializer_list<std::string_view> known, std::string_view owner,
                      Account& account) {
    for (trace::AttributeReader reader(object); reader.next();) {
        if (std::ranges::count(known, reader.key()) == 0) {
            omit_key(reader.key(), owner, account);
        }
    }
}

void account_for_fields(const Entry& entry, Account& account) {
    const Entry::Texts& text = entry.text;
    const char phase = text.phase.size() == 1 ? text.phase[0] : '?';
    if (text.has_repeats) {
        account.omit("an entry has a key twice, and the last counts");
    }
    if (phase != 'M' && is_given(text.role)) {
        return account_for_role(entry, account);
    }
    // An entry of any other phase becomes an instant, with these fields among its attributes.
    const auto require = [&](bool is_kept, std::string_view key) {
        if (!is_kept && is_one_of(phase, "MXBEiICstfbne")) [[unlikely]] {
            omit_key(key, fmt::format("of phase {}", phase), account);
        }
    };
    require(!is_given(text.duration) || phase == 'X', "dur");
    require(!is_given(text.instant_scope) || is_one_of(phase, "iI"), "s");
    require(!is_given(text.binding) || (text.binding == "e" && is_one_of(phase, flow_phases)), "bp");
    require(!is_given(text.id_scope), "scope");
    require(!is_given(text.id) || phase != 'M', "id");
    require(!is_given(text.tid) || !is_one_of(phase, "bne"), "tid");
    if (text.id_is_local) {
        account.omit("that an id is local to its process is left out");
    }
    if (phase == 'M') {
        account_for_metadata(entry, account);
    }
}

void account_for_tracks(const SurveyedFile& survey, Account& account) {
    const Profile& profile = survey.profile;
    std::set<std::uint32_t> named_tracks;
    std::set<std::string_view> named_pids;
    for (const Nester::Row& row : survey.layout.rows) {
        if (row.extent.events > 0 && own_location(profile, row) == nullptr) {
            named_tracks.insert(row.track);
            named_pids.insert(profile.tracks.entries()[row.track].first);
            if (!names_its_ids(profile, row.track)) {
                omit_bookkeeping(lost_ids, account);
            }
        }
    }
    std::map<std::string_view, const trace::LocationInfo*> own_pids;
    for (const auto& [track, info] : profile.own_tracks) {
        own_pids.try_emplace(profile.tracks.entries()[track].first, &info);
    }
    const auto account_for = [&](const Caption& caption, bool is_named, const Caption* own) {
        const Caption implied = own != nullptr ? *own : Caption();
        if (!is_named && (caption.name != implied.name || caption.labels != implied.labels)) {
            omit_bookkeeping(lost_names, account);
        }
        if (own == nullptr && caption.order != implied.order) {
            omit_bookkeeping("sort indices set the order of threads, and are left out", account);
        }
    };
    for (const auto& [pid, caption] : profile.processes) {
        const auto own = own_pids.find(pid);
        const Caption written = own == own_pids.end()
                                    ? Caption()
                                    : Caption{.name = fmt::format("rank {}", own->second->location.rank),
                                              .labels = std::string(trim(own->second->host))};
        account_for(caption, named_pids.contains(pid), own == own_pids.end() ? nullptr : &written);
    }
    for (const Caption written; const auto& [track, caption] : profile.threads) {
        account_for(caption, named_tracks.contains(track), profile.own_tracks.contains(track) ? &written : nullptr);
    }
    if (!survey.layout.flows.ids.empty()) {
        omit_bookkeeping("flows get new ids", account);
    }
    if (survey.layout.alters_ends) {
        account.omit("the name or the id of an end is left out where no begin has it");
    }
    if (!profile.host.empty() && named_tracks.empty()) {
        omit_key("host_name", "of a file without events of its own", account);
    }
}

Account with_doubts_joined(const Account& account) {
    Account joined;
    std::string doubts;
    for (const Account::Entry& entry : account.entries()) {
        if (entry.verdict == Account::Verdict::unproved) {
            doubts += (doubts.empty() ? "" : "; ") + entry.text;
        } else {
            joined.omit(entry.text);
        }
    }
    if (!doubts.empty()) {
        joined.doubt(std::move(doubts));
    }
    return joined;
}

}  // namespace muster::formats::chrome
