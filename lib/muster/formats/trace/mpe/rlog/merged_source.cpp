#include <muster/formats/trace/mpe/rlog/source.hpp>

#include <muster/formats/trace/mpe/bad_records.hpp>
#include <muster/formats/trace/mpe/parts.hpp>
#include <muster/formats/trace/mpe/rlog/arrow_numbers.hpp>
#include <muster/formats/trace/mpe/rlog/log.hpp>
#include <muster/formats/trace/mpe/rlog/sections.hpp>

namespace muster::formats::rlog {
namespace {

using trace::Kind;

// Calls `visit` with each record and its offset.
template <class Visit>
void for_each_record(InputFile& file, bool big_endian, Records records, std::size_t size, const Visit& visit) {
    constexpr std::uint64_t at_a_time = 4096;
    Bytes buffer;
    for (std::uint64_t done = 0; done < records.count; done += at_a_time) {
        const std::uint64_t offset = records.offset + done * size;
        buffer.resize(std::min(at_a_time, records.count - done) * size);
        file.read(offset, buffer);
        for (std::size_t at = 0; at < buffer.size(); at += size) {
            visit(Fields(buffer.data() + at, big_endian), offset + at);
        }
    }
}

// A hole in the file reads as records of rank 0 at time 0, which are sound but for their place.
void refuse_hole(const Fields& record, std::size_t size, trace::Time end, trace::Time previous_end) {
    if (end < previous_end && std::ranges::all_of(record.bytes(0, size), [](std::uint8_t byte) { return byte == 0; })) {
        malformed("a record is all zeros");
    }
}

// Calls `visit` for each sound event of a rank, and tells whether its levels are chains as they stand.
template <class Visit>
bool check_events(const Log& log, const Sections& sections, trace::Rank rank, mpe::BadRecords& bad,
                  const Visit& visit) {
    bool is_ordered = true;
    for (const auto& [level, records] : sections.levels.at(rank)) {
        trace::Time previous_end = trace::earliest_time;
        for_each_record(*log.file, log.big_endian, records, event_size, [&](const Fields& event, std::uint64_t offset) {
            bad.attempt(offset, [&] {
                const Interval interval = interval_of(event);
                refuse_hole(event, event_size, interval.end, previous_end);
                if (offset + event_size >= sections.zero_tail + sizeof(double) && interval.end < previous_end) {
                    malformed("a record's times are among the zeros that end the file");
                }
                if (event.integer(0) != rank || interval.level != level) [[unlikely]] {
                    malformed("an event of rank {}, level {} lies among those of rank {}, level {}", event.integer(0),
                              interval.level, rank, level);
                }
                is_ordered = is_ordered && interval.start >= previous_end;
                previous_end = interval.end;
                visit(interval, event);
            });
        });
    }
    return is_ordered && !bad.any();
}

// Nothing in a file says whether its levels are in order, so each has to be looked through once.
RankStates survey_rank(const TraceSurvey& survey, const Log& log, const Sections& sections, trace::Rank rank) {
    const Context& context = survey.context;
    RankStates states{.rank = rank, .share = DefinitionShare(survey.definition_quota)};
    mpe::BadRecords bad(context, log.file->name());
    if (check_events(log, sections, rank, bad, [&](const Interval& found, const Fields&) { states.count(found); })) {
        for (const auto& [level, records] : sections.levels.at(rank)) {
            states.chains.emplace_back().append(records.offset, records.count);
        }
        return states;
    }
    states = {.rank = rank, .is_in_store = true, .share = DefinitionShare(survey.definition_quota)};
    bad = {context, log.file->name()};
    ChainBuilder builder(context, *log.store);
    check_events(log, sections, rank, bad, [&](const Interval& interval, const Fields& event) {
        builder.add(interval, event);
        states.count(interval);
    });
    bad.report();
    states.chains = builder.finish();
    return states;
}

Half half_of(const Fields& arrow, Kind kind, std::uint64_t number) {
    const bool sends = kind == Kind::send;
    const bool is_left = arrow.integer(16) != 0;
    return {.time = arrow.time_at(sends == is_left ? 32 : 24),
            .number = number,
            .rank = arrow.rank_at(sends ? 0 : 4),
            .peer = arrow.rank_at(sends ? 4 : 0),
            .tag = std::max(arrow.integer(8), trace::unknown),
            .length = std::max(arrow.integer(12), trace::unknown)};
}

// Arrows that stay in the file. Their numbers, which depend on all the arrows before them, are in the store.
struct ArrowBatch {
    InputPointer file;
    bool big_endian;
    const Store* store;
    Records records;
    std::uint64_t numbers_offset;
    Kind kind;

    Buffer<Half> operator()() const {
        Bytes stored(records.count * sizeof(std::uint32_t));
        store->read(numbers_offset, stored);
        ByteReader numbers(stored);
        Buffer<Half> halves;
        for_each_record(*file, big_endian, records, arrow_size, [&](const Fields& arrow, std::uint64_t offset) {
            if (const auto number = numbers.get<std::uint32_t>(); number != ArrowNumbers::left_out) {
                halves.push_back(decode_at(file->name(), offset, [&] { return half_of(arrow, kind, number); }));
            }
        });
        return halves;
    }
};

void survey_arrows(const Context& context, Log& log, Records arrows) {
    mpe::BadRecords bad(context, log.file->name());
    ArrowNumbers numbers(context, *log.store);
    trace::Time previous_end = trace::earliest_time;
    const std::uint64_t at_a_time = halves_at_a_time(context);
    for (std::uint64_t done = 0; done < arrows.count; done += at_a_time) {
        const Records some{arrows.offset + done * arrow_size, std::min(at_a_time, arrows.count - done)};
        Halves sends{.kind = Kind::send};
        Halves receives{.kind = Kind::recv};
        for_each_record(*log.file, log.big_endian, some, arrow_size, [&](const Fields& arrow, std::uint64_t offset) {
            std::optional<trace::MessageKey> channel;
            bad.attempt(offset, [&] {
                const Half send = half_of(arrow, Kind::send, 0);
                const Half receive = half_of(arrow, Kind::recv, 0);
                if (arrow.at<std::uint32_t>(16) > 1) {
                    malformed("an arrow has the direction {}", arrow.integer(16));
                }
                refuse_hole(arrow, arrow_size, receive.time, previous_end);
                previous_end = std::max(send.time, receive.time);
                account_for_wildcards(log.account, {arrow.integer(8), arrow.integer(12)});
                log.count(sends, send);
                log.count(receives, receive);
                channel = {send.rank, send.peer, send.tag};
            });
            numbers.add(channel);
        });
        const std::uint64_t numbers_offset = numbers.end_batch();
        for (Halves* halves : {&sends, &receives}) {
            halves->load = ArrowBatch{log.file, log.big_endian, log.store.get(), some, numbers_offset, halves->kind};
            log.halves.push_back(std::move(*halves));
        }
    }
    numbers.finish();
    bad.report();
}

trace::Part survey_file(const TraceSurvey& survey, const InputPointer& file, std::shared_ptr<Store> store) {
    const Context& context = survey.context;
    const Sections sections = find_sections(context, *file);
    Log log{.file = file,
            .big_endian = sections.big_endian,
            .store = std::move(store),
            .share = DefinitionShare(survey.definition_quota),
            .account = sections.account};
    for_each_record(*file, log.big_endian, sections.states.value_or(Records{}), state_size,
                    [&](const Fields& state, std::uint64_t) {
                        mpe::redefine(log.account, log.states, state.integer(0), name_of(state));
                        log.count_states();
                    });
    std::uint64_t level_count = 0;
    for (const auto& [rank, levels] : sections.levels) {
        log.ranks.push_back({.rank = rank, .share = DefinitionShare(survey.definition_quota)});
        level_count += levels.size();
    }
    check_level_count(context, *file, level_count);
    parallel_for(context, 1 + log.ranks.size(), [&](std::size_t task) {
        if (task == 0) {
            survey_arrows(context, log, sections.arrows.value_or(Records{}));
        } else {
            log.ranks[task - 1] = survey_rank(survey, log, sections, log.ranks[task - 1].rank);
        }
    });
    trace::Part part = part_of(survey, std::move(log));
    sections.losses.report(context, part.name, kept_text(part.summary->total()));
    part.format = "rlog";
    part.is_merged = true;
    return part;
}

}  // namespace

// Eight bytes, of which seven are zeros, are too weak a sign alone: a section of another type must follow.
bool recognise(ByteView head) {
    constexpr std::size_t second_section = prefix_size + header_size;
    const std::optional<bool> big_endian = byte_order(head, 0, header_size);
    return big_endian && (head.size() < second_section + prefix_size ||
                          Fields(head.data(), *big_endian).integer(second_section) != 0);
}

void open(const TraceSurvey& survey) {
    const auto store = std::make_shared<Store>(survey.context);
    mpe::add_each_file(survey, [&](const InputPointer& file) { return survey_file(survey, file, store); });
}

}  // namespace muster::formats::rlog
