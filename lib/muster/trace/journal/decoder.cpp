#include <muster/trace/journal/decoder.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/definitions.hpp>
#include <muster/trace/journal/site_attributes.hpp>
#include <muster/trace/recorded.hpp>
#include <muster/trace/time.hpp>

#include <algorithm>
#include <cstring>

namespace muster::trace::journal {
namespace {

// A merge holds one block of each log.
constexpr std::size_t block_events = 4096;

std::string_view rest_of(ByteReader& body) { return as_text(body.bytes(body.remaining())); }

RankList get_ranks(ByteReader& body, std::uint32_t count) {
    RankList ranks;
    for (; count > 0; --count) {
        ranks.push_back(body.get<Rank>());
    }
    return ranks;
}

// A program may sleep between its polls.
bool has_been_given_up(const Polling& run, Time now) {
    return run.name != 0 && run.count > 0 && run.first <= run.last && run.last < now &&
           distance(run.last, now) / 2 >
               std::max<std::uint64_t>(nanoseconds_per_second / 2, distance(run.first, run.last) / run.count);
}

// A handler or a watchdog may end a rank that has long been polling, and then it has not left the run by itself.
bool has_died_after(const Polling& run, const Ending& ending) {
    const bool is_fault = ending.cause == Ending::Cause::signal && ending.number != SIGABRT;
    return run.name != 0 && run.count > 0 && run.first <= run.last && run.last != latest_time &&
           ending.cause != Ending::Cause::unknown &&
           (is_fault || distance(run.first, run.last) < nanoseconds_per_second);
}

// A program may catch its signal, and a function that `exit` calls may wait in MPI.
bool has_outlived(const Ending& ending, Time last_event, Time alive) {
    const Time since = ending.cause == Ending::Cause::exit && last_event > ending.time ? alive : last_event;
    return since > ending.time && distance(ending.time, since) > nanoseconds_per_second;
}

}  // namespace

ByteView entries_between(ByteView ring, Position tail, Position head, Bytes& joined) {
    const ByteView first = ring.subspan(tail % ring.size());
    if (head - tail <= first.size()) {
        return first.first(head - tail);
    }
    joined.clear();
    joined.append(first);
    joined.append(ring.first(head - tail - first.size()));
    return joined;
}

Decoder::Decoder(Definitions& definitions, const Summary& summary, std::vector<Bytes> known_sites)
    : sites(std::move(known_sites)),
      definitions_(&definitions),
      rank_(definitions.locations.front().location.rank),
      threads_(definitions.locations.size()) {
    for (const auto& [location, extent] : summary.locations) {
        if (location.thread < threads_.size()) {
            threads_[location.thread].last = extent.last;
        }
    }
}

void Decoder::decode(ByteView entries, Position position, std::uint64_t capacity) {
    for (ByteReader reader(entries); !reader.at_end();) {
        const auto head = reader.get<Head>();
        if (head.size < sizeof head || head.lap != lap_of(position, capacity) ||
            head.name >= definitions_->names.size()) {
            malformed("an entry is not as its rank wrote it");
        }
        ByteReader body(reader.bytes(padded(head.size) - sizeof head).first(head.size - sizeof head));
        decode_entry(head, body);
        position += padded(head.size);
    }
}

[[gnu::always_inline]] inline void Decoder::decode_entry(const Head& head, ByteReader& body) {
    attributes_.clear();
    switch (head.type) {
        case Type::name:
            add_name(rest_of(body), static_cast<Category>(head.variant));
            return;
        case Type::communicator:
            return define_communicator(body);
        case Type::site: {
            const auto site = body.get<Site>();
            return sites.push_back(attributes_of_site(site, std::string(rest_of(body))));
        }
        case Type::clock:
            return clocks.push_back({.at = head.time, .offset = body.get<Time>()});
        case Type::enter:
        case Type::posting:
            return add_asked(head, head.type == Type::enter ? Kind::enter : Kind::instant,
                             body.bytes(body.remaining()));
        case Type::leave:
        case Type::completion:
            if (!body.at_end()) {
                describe(body.get<Outcome>(), body);
            }
            add(head, head.type == Type::leave ? Kind::leave : Kind::instant, attributes_);
            return;
        case Type::send:
            last_send_ = head.time;
            add_message(head, Kind::send, body.get<Message>());
            return;
        case Type::recv:
            add_message(head, Kind::recv, body.get<Message>());
            return;
        case Type::collective:
            return add_collective(head, body.get<Collective>());
        case Type::counter:
            return add_counter(head, body.get<std::uint64_t>());
        case Type::withdrawal:
            return amendments_.withdraw(body.get<Withdrawal>(), head.time, head.name);
        case Type::late_number:
            return amendments_.add(body.get<LateNumber>());
    }
    malformed("an entry has the unknown type {}", static_cast<int>(head.type));
}

NameId Decoder::add_name(std::string_view text, Category category) {
    const std::string_view category_name = category == Category::mpi      ? "MPI"
                                           : category == Category::muster ? recorded::own_category
                                                                          : "";
    definitions_->names.push_back({.text = std::string(text), .category = std::string(category_name)});
    return static_cast<NameId>(definitions_->names.size() - 1);
}

CommunicatorId Decoder::checked(CommunicatorId id) const {
    if (id >= definitions_->communicators.size()) {
        malformed("communicator {} has not been defined", id);
    }
    return id;
}

void Decoder::define_communicator(ByteReader& body) {
    const auto groups = body.get<Groups>();
    Communicator made = definitions_->communicators[checked(groups.like)];
    if (groups.like == 0) {
        made.members = get_ranks(body, groups.members);
        made.remote = get_ranks(body, groups.remote);
        leave_members_to_lowest(made, rank_);
    }
    made.key = as_text(body.bytes(groups.key_size));
    made.name = rest_of(body);
    definitions_->communicators.push_back(std::move(made));
}

void Decoder::add_ids(std::string_view key, ByteReader& body) {
    if (body.at_end()) {
        return;
    }
    for (ids_.clear(); !body.at_end();) {
        ids_.add("", std::uint64_t{body.get<RequestId>()});
    }
    attributes_.add(key, NestedAttributes{.is_list = true, .bytes = ids_});
}

void Decoder::describe(const Asked& asked, ByteReader& ids) {
    if (asked.peer >= 0) {
        attributes_.add(recorded::peer_key, std::int64_t{asked.peer});
    }
    if (asked.tag >= 0) {
        attributes_.add(recorded::tag_key, std::int64_t{asked.tag});
    }
    if (asked.communicator != 0) {
        attributes_.add(recorded::comm_key,
                        std::string_view(definitions_->communicators[checked(asked.communicator)].key));
    }
    if (asked.request != 0) {
        attributes_.add(recorded::request_key, std::uint64_t{asked.request});
    }
    if (asked.unlisted != 0) {
        attributes_.add(recorded::requests_key, std::uint64_t{asked.unlisted});
    }
    add_ids(recorded::requests_key, ids);
}

void Decoder::add_asked(const Head& head, Kind kind, ByteView body) {
    ByteReader reader(body);
    const auto asked = reader.get<Asked>();
    if (asked.site > sites.size()) {
        malformed("site {} has not been defined", asked.site);
    }
    if (asked.site >= latest_calls_.size()) {
        latest_calls_.resize(sites.size() + 1);
    }
    LatestCall& latest = latest_calls_[asked.site];
    if (as_text(body) != as_text(latest.body)) {
        describe(asked, reader);
        latest.attributes.clear();
        latest.attributes.append(asked.site > 0 ? ByteView(sites[asked.site - 1]) : ByteView());
        latest.attributes.append(attributes_);
        latest.body.clear();
        latest.body.append(body);
    }
    add(head, kind, latest.attributes);
}

void Decoder::describe(const Outcome& outcome, ByteReader& ids) {
    if (outcome.request != 0) {
        attributes_.add(recorded::request_key, std::uint64_t{outcome.request});
    }
    if (outcome.bytes >= 0) {
        attributes_.add(recorded::bytes_key, outcome.bytes);
    }
    if (outcome.polls > 0) {
        attributes_.add(recorded::polls_key, outcome.polls);
    }
    if (outcome.error != 0) {
        attributes_.add(recorded::error_key, std::int64_t{outcome.error});
    }
    add_ids(recorded::completed_key, ids);
}

void Decoder::add_counter(const Head& head, std::uint64_t bits) {
    Detail& detail = *add(head, Kind::counter, {});
    detail.number = bits;
    detail.variant = static_cast<std::uint8_t>(CounterType::float64);
}

Detail& Decoder::add_message(const Head& head, Kind kind, const Message& message) {
    if (message.peer > max_rank || message.number == unnumbered) {
        malformed("a message has no rank or no number");
    }
    const CommunicatorId communicator = checked(message.communicator);
    if (message.request != 0) {
        attributes_.add(recorded::request_key, std::uint64_t{message.request});
    }
    Detail& detail = *add(head, kind, attributes_);
    detail.number = message.number;
    detail.bytes = std::max<std::int64_t>(message.bytes, unknown);
    detail.peer = std::max(message.peer, unknown);
    detail.tag = std::max(message.tag, unknown);
    detail.communicator = communicator;
    return detail;
}

void Decoder::add_collective(const Head& head, const Collective& collective) {
    if (head.variant >= operation_names.size()) {
        malformed("a collective has the unknown operation {}", head.variant);
    }
    for (const auto& [key, size] : {std::pair("sent", collective.sent), std::pair("received", collective.received)}) {
        if (size >= 0 && size != collective.own.bytes) {
            attributes_.add(key, static_cast<std::uint64_t>(size));
        }
    }
    Detail& detail = add_message(head, Kind::collective, collective.own);
    detail.lead = distance(std::min(collective.begin, head.time), head.time);
    detail.variant = head.variant;
}

void Decoder::begin_block(std::uint32_t number) {
    const Location location{.rank = rank_, .thread = number};
    if (number == threads_.size()) {
        threads_.emplace_back();
        definitions_->locations.push_back({.location = location, .host = definitions_->locations.front().host});
    } else if (number > threads_.size()) {
        malformed("thread {} comes before its turn", number);
    }
    if (used_blocks_ == blocks_.size()) {
        blocks_.emplace_back();
    }
    Slice& block = *(threads_[number].block = &blocks_[used_blocks_++]);
    block.clear();
    block.runs.push_back({.location = location});
}

// In place, since a `Slice::add` for each event would double the time.
[[gnu::always_inline]] inline Detail* Decoder::add(const Head& head, Kind kind, ByteView attributes) {
    if (head.thread >= threads_.size() || threads_[head.thread].block == nullptr ||
        threads_[head.thread].block->events.size() == block_events) [[unlikely]] {
        begin_block(head.thread);
    }
    Thread& thread = threads_[head.thread];
    Slice& block = *thread.block;
    Detail* const detail = kind > Kind::instant || !attributes.empty() ? block.details.extend(1) : nullptr;
    if (detail != nullptr) {
        *detail = Slice::no_detail;
        detail->attributes_offset = static_cast<std::uint32_t>(block.attribute_bytes.size());
        detail->attributes_size = static_cast<std::uint32_t>(attributes.size());
        block.attribute_bytes.append(attributes);
    }
    Event& event = *block.events.extend(1);
    event.time = thread.last = std::max(thread.last, head.time);
    event.name = head.name;
    event.packed = Event::pack(kind, detail != nullptr ? block.details.size() : 0);
    ++block.runs[0].end;
    return detail;
}

void Decoder::add_end(const Header& header, bool is_running) {
    if (header.ending.cause == Ending::Cause::stalled_helper) {
        return;  // Nothing is known of the time after the last entry.
    }
    const Time last = std::ranges::max(threads_, {}, &Thread::last).last;
    const Ending ending = has_outlived(header.ending, last, header.alive) ? Ending() : header.ending;
    const Time end = std::max(last, ending.cause == Ending::Cause::signal ? ending.time : header.alive);
    for (const Polling& run : header.pollings) {
        if ((has_been_given_up(run, end) || has_died_after(run, ending)) && run.thread < threads_.size() &&
            run.name < definitions_->names.size()) {
            attributes_.clear();
            attributes_.add(recorded::polls_key, run.count);
            add({.thread = run.thread, .name = run.name, .time = run.last}, Kind::leave, attributes_);
        }
    }
    attributes_.clear();
    const auto* const signal =
        std::ranges::find(recorded::fatal_signals, ending.number, &recorded::FatalSignal::number);
    if (ending.cause == Ending::Cause::signal && signal != recorded::fatal_signals.end()) {
        attributes_.add(recorded::signal_key, signal->name);
    } else if (ending.cause == Ending::Cause::exit) {
        attributes_.add(recorded::status_key, std::int64_t{ending.number});
    }
    const bool goes_on = is_running && ending.cause == Ending::Cause::unknown;
    add({.name = add_name(goes_on ? recorded::running_name : recorded::ended_name, Category::muster), .time = end},
        Kind::instant, attributes_);
}

void Decoder::take_blocks(const std::function<void(const Slice&)>& take) {
    for (std::size_t at = 0, count = std::exchange(used_blocks_, 0); at < count; ++at) {
        amendments_.apply(blocks_[at]);
        threads_[blocks_[at].runs[0].location.thread].block = nullptr;
        take(blocks_[at]);
    }
    amendments_.leave_to(overdue, std::exchange(last_taken_send_, last_send_));
}

}  // namespace muster::trace::journal
