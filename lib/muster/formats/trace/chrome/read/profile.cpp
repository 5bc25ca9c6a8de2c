#include <muster/formats/trace/chrome/read/profile.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/chrome/common/fields.hpp>
#include <muster/formats/trace/chrome/read/accounting.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::formats::chrome {
namespace {

// The members of all files together must stay within the limit for a trace's attributes.
constexpr std::size_t most_member_bytes = 1U << 20U;
// A member may have to go one level down, under the name of its rank.
constexpr unsigned member_depth = 2;

constexpr std::string_view base_key = "baseTimeNanoseconds";

std::vector<std::uint32_t> adopt(PairTable& table, const PairTable& others) {
    std::vector<std::uint32_t> ids;
    ids.reserve(others.entries().size());
    for (const PairTable::Entry& entry : others.entries()) {
        ids.push_back(table.id_of(entry.first, entry.second));
    }
    return ids;
}

void add_label(Profile& profile, Label& label) {
    const auto track = [&] { return profile.tracks.id_of(label.pid, label.tid); };
    const auto rename = [&](std::string& name) {
        if (const std::string before = std::exchange(name, trim(label.text)); !before.empty() && before != name) {
            omit_bookkeeping("a process or a thread has several names or labels, of which the last is kept",
                             profile.account);
        }
    };
    switch (label.topic) {
        case Label::Topic::process_name:
            rename(profile.processes[label.pid].name);
            break;
        case Label::Topic::process_labels:
            rename(profile.processes[label.pid].labels);
            break;
        case Label::Topic::process_order:
            profile.processes[label.pid].order = label.order;
            break;
        case Label::Topic::thread_name:
            rename(profile.threads[track()].name);
            break;
        case Label::Topic::thread_order:
            profile.threads[track()].order = label.order;
            break;
        case Label::Topic::location:
            profile.own_tracks[track()] = {label.location, std::move(label.text), std::move(label.host)};
            break;
    }
}

trace::Attributes parse_member(std::string_view key, std::string_view value, unsigned depth, Account& account) {
    return parse_text(fmt::format("{{\"{}\":{}}}", key, value), account, [&](std::string_view object) {
        const simdjson::padded_string text(object);
        simdjson::ondemand::parser parser;
        simdjson::ondemand::document document = parser.iterate(text);
        trace::Attributes member;
        json::add_members(member, document.get_object(), depth);
        return member;
    });
}

// The base time is no attribute, since it is added to the times. One in the outermost object counts more.
void add_viztracer_metadata(Profile& profile, const Fields& metadata) {
    trace::Attributes rest;
    for (trace::AttributeReader reader(metadata.bytes()); reader.next();) {
        if (reader.key() == base_key && !profile.base && metadata.has(base_key)) {
            profile.base = metadata.integer<trace::Time>(base_key);
        } else {
            rest.add(reader.key(), reader.value());
        }
    }
    if (profile.attributes.bytes().size() + rest.bytes().size() > most_member_bytes) {
        profile.skip_member("viztracer_metadata");
    } else {
        profile.attributes.add("viztracer_metadata", trace::NestedAttributes{.bytes = rest});
    }
}

// A process outside any group has the rank -1.
void add_job(Profile& profile, const Fields& job) {
    if (const auto rank = job.integer<trace::Rank>("rank", -1, -1, trace::max_rank); rank >= 0) {
        profile.rank = rank;
    }
    profile.job_size = std::max(0, job.integer<trace::Rank>("world_size", 0, -1));
    trace::Attributes rest;
    for (trace::AttributeReader reader(job.bytes()); reader.next();) {
        if (reader.key() != "rank" && reader.key() != "world_size") {
            rest.add(reader.key(), reader.value());
        }
    }
    if (rest.bytes().size() > most_member_bytes) {
        profile.skip_member("distributedInfo");
    } else if (!rest.bytes().empty()) {
        profile.attributes.add("distributedInfo", trace::NestedAttributes{.bytes = rest});
    }
}

}  // namespace

void Profile::add(Batch batch) {
    if (batch.run) {
        batch.run->tracks = adopt(tracks, batch.tracks);
        batch.run->names = adopt(names, batch.names);
        batch.run->first_position = std::exchange(records, records + batch.records);
        runs.push_back(std::move(*batch.run));
    }
    for (const std::string& key : batch.communicators) {
        communicators.try_emplace(key, static_cast<trace::CommunicatorId>(communicators.size()));
    }
    for (Label& label : batch.labels) {
        add_label(*this, label);
    }
    account.include(batch.account);
    negative_durations += batch.negative_durations;
}

void Profile::skip_member(std::string_view key) {
    account.omit(fmt::format("\"{}\" is too large for an attribute of the trace, and is left out", key));
}

void Profile::add_member(std::string_view key, std::string_view json) {
    if (key == base_key) {
        const bool is_quoted = json.size() > 1 && json.starts_with('"') && json.ends_with('"');
        const auto time = trace::scaled_decimal(is_quoted ? json.substr(1, json.size() - 2) : json, 0);
        if (!time && json != "null") {
            malformed("it is not a number of nanoseconds within 292 years");
        }
        base = time ? time : base;
    } else if (key == "viztracer_metadata" && json.starts_with('{')) {
        add_viztracer_metadata(*this, Fields(parse_member(key, json, member_depth, account)).inner(key));
    } else if (key == "distributedInfo" && json.starts_with('{')) {
        add_job(*this, Fields(parse_member(key, json, member_depth, account)).inner(key));
    } else if (key == "muster" && json.starts_with('{')) {
        const trace::Attributes member = parse_member(key, json, 0, account);
        const ByteView object = Fields(member).inner(key).bytes();
        description = read_description(object);
        account_for_keys(object, {"names", "communicators", "corrections", "attributes"}, "under \"muster\"", account);
    } else if (key == "host_name" && json.starts_with('"')) {
        host = Fields(parse_member(key, json, member_depth, account)).text(key);
    } else if (attributes.bytes().size() + json.size() > most_member_bytes) {
        skip_member(key);
    } else if (key != "displayTimeUnit") {
        const trace::Attributes member = parse_member(key, json, member_depth, account);
        for (trace::AttributeReader reader(member); reader.next();) {
            attributes.add(reader.key(), reader.value());
        }
    }
}

}  // namespace muster::formats::chrome
