#include <muster/formats/trace/mpe/clog2/survey.hpp>

#include <muster/base/io/zero_tail.hpp>
#include <muster/base/losses.hpp>
#include <muster/formats/trace/altered_values.hpp>
#include <muster/formats/trace/mpe/clog2/layout/record_cursor.hpp>
#include <muster/formats/trace/mpe/clog2/layout/timeline.hpp>
#include <muster/formats/trace/survey.hpp>

namespace muster::formats::clog2 {
namespace {

using trace::Correction;
using trace::Kind;

constexpr std::uint64_t address_bytes = 64;
// The record, with room to grow, and the member's entry in its group.
constexpr std::uint64_t member_bytes = 2 * sizeof(CommRecord) + 48;

class Surveyor {
public:
    Surveyor(FileSurvey& survey, DefinitionPool& pool) : survey_(&survey), pool_(&pool), timeline_(survey.preamble) {}

    void visit(const Record& record) {
        if (record.type() == Type::bare || record.type() == Type::cargo) [[likely]] {
            ++use(timeline_.place(record).location.rank, record.event());
        } else if (record.type() == Type::message && (record.event() == send_event || record.event() == recv_event)) {
            timeline_.place(record);
            count(record.event() == send_event ? Kind::send : Kind::recv);
            account_for_wildcards(survey_->account, {record.integer(32), record.integer(36), record.integer(40)});
            note_address(record, survey_->preamble.merged ? record.integer(28) : record.comm(), record.integer(32));
        } else {
            visit_rare(record);
        }
    }

    void finish() {
        std::map<trace::Rank, std::uint64_t> held;
        for (const auto& [location, track] : timeline_.tracks()) {
            if (track.extent.events > 0) {
                survey_->summary.locations.push_back({.location = location, .extent = track.extent});
            }
            if (track.held > 0) {
                held[location.rank] += track.held;
            }
        }
        for (const auto& [rank, events] : held) {
            survey_->corrections.push_back({.method = Correction::Method::held, .rank = rank, .count = events});
            survey_->account.omit(held_times);
        }
        for (const auto& [rank, shifts] : shifts_) {
            if (shifts.least != 0 || shifts.most != 0) {
                survey_->corrections.push_back(shifts);
            }
        }
    }

private:
    std::uint64_t& entry_of(mpe::IdTable& table, std::int32_t event) {
        const std::uint64_t bytes_before = table.bytes();
        std::uint64_t& entry = table.of(event);
        survey_->share.add(table.bytes() - bytes_before);
        return entry;
    }
    std::uint64_t& use(trace::Rank rank, std::int32_t event) {
        return recent_uses_.get(rank, event, [&]() -> std::uint64_t& { return entry_of(survey_->uses[rank], event); });
    }
    void count(Kind kind) { ++survey_->summary.kinds[static_cast<std::size_t>(kind)]; }

    void note_address(const Record& record, std::int32_t peer_comm, std::int32_t peer) {
        if (record.comm() != world_id || peer_comm != world_id) [[unlikely]] {
            survey_->share.add(survey_->addresses.insert({record.comm(), peer_comm, peer}).second ? address_bytes : 0);
        }
    }

    [[gnu::noinline]] void visit_rare(const Record& record) {
        switch (record.type()) {
            case Type::state_def: {
                const auto name = name_of(record, 40);
                define(record, record.integer(28), Kind::enter, name);
                define(record, record.integer(32), Kind::leave, name);
                break;
            }
            case Type::event_def:
                define(record, record.integer(24), Kind::instant, name_of(record, 32));
                break;
            case Type::message:
                malformed("a message record has the event {}, which is neither a send nor a receive", record.event());
            case Type::collective:
                use(timeline_.place(record).location.rank, record.event());
                count(Kind::collective);
                account_for_wildcards(survey_->account, {record.integer(28), record.integer(32)});
                note_address(record, record.comm(), record.integer(28));
                break;
            case Type::source_location:
                timeline_.place(record);
                ++survey_->source_locations;
                count(Kind::instant);
                break;
            case Type::comm:
                note_communicator(record);
                break;
            case Type::time_shift:
                note_shift(record);
                break;
            default:
                survey_->constants.add(record, survey_->account);
        }
    }

    static trace::Name name_of(const Record& record, std::size_t colour_at) {
        return {.text = record.text(colour_at + colour_size, name_size),
                .colour = record.text(colour_at, colour_size),
                .layout = record.text(colour_at + colour_size + name_size, format_size)};
    }

    void define(const Record& record, std::int32_t event, Kind kind, const trace::Name& name) {
        const DefinitionPool::Handle type = pool_->keep(kind, name);
        const DefinitionPool::Handle earlier =
            std::exchange(entry_of(survey_->types[timeline_.world_rank(record)], event), type);
        if (earlier != 0 && earlier != type) {
            survey_->account.omit(mpe::redefined_ids);
        }
    }

    void note_communicator(const Record& record) {
        const auto action = static_cast<CommAction>(record.integer(24));
        const trace::Rank world_rank = record.integer(36);
        if (action == CommAction::freed) {
            return;
        }
        using enum CommAction;
        if (std::ranges::count(std::array{world, self, intra, local_group, remote_group, inter}, action) == 0) {
            survey_->account.omit(
                fmt::format("the unknown action {} on a communicator is left out", record.integer(24)));
        }
        if (world_rank < 0 || world_rank > trace::max_rank) {
            malformed("a communicator record has the world rank {}", world_rank);
        }
        timeline_.follow(record);
        survey_->share.add(member_bytes);
        survey_->comms.push_back({.action = action,
                                  .id = record.integer(28),
                                  .rank = record.integer(32),
                                  .world_rank = world_rank,
                                  .thread = record.thread(),
                                  .gid = pool_->keep({.random = record.integer(40),
                                                      .clock_bits = record.at<std::uint64_t>(44),
                                                      .host = record.text(52, host_size)})});
    }

    void note_shift(const Record& record) {
        // The merger flips the sign once it has added the shift.
        const std::optional<trace::Time> shift =
            trace::from_seconds(record.at<double>(24) * (survey_->preamble.merged ? -1 : 1));
        const trace::Rank rank = timeline_.world_rank(record);
        if (!shift || rank < 0 || rank > trace::max_rank) {
            malformed("rank {} has a time shift of {}", rank, record.at<double>(24));
        }
        timeline_.follow(record);
        Correction& shifts =
            shifts_.try_emplace(rank, Correction{Correction::Method::measured, rank, *shift, *shift}).first->second;
        shifts.least = std::min(shifts.least, *shift);
        shifts.most = std::max(shifts.most, *shift);
        ++shifts.count;
    }

    FileSurvey* survey_;
    DefinitionPool* pool_;
    Timeline timeline_;
    Recent<std::uint64_t> recent_uses_;
    std::map<trace::Rank, Correction> shifts_;
};

}  // namespace

FileSurvey survey_file(const TraceSurvey& of_all, DefinitionPool& pool, const InputPointer& file) {
    const Context& context = of_all.context;
    constexpr std::size_t bytes_at_a_time = std::size_t{1} << 18U;
    file->spool(context.tmpdir);
    const auto held = file->hold();
    FileSurvey survey{.file = file, .share = DefinitionShare(of_all.definition_quota)};
    survey.preamble = read_preamble(*file, survey.account);
    Surveyor surveyor(survey, pool);
    RecordCursor cursor(*file, survey.preamble);
    const ZeroTail zeros(*file);
    const auto visit = [&](const Record& record) {
        zeros.check_record(cursor.offset() + record_sizes[static_cast<std::size_t>(record.type())], header_size);
        surveyor.visit(record);
    };
    Losses losses;
    survey.finished = losses.attempt(context, [&] {
        // Without salvage there is no need to read an unfinished file to find that out.
        if (!context.salvage) {
            check_finished(*file, survey.preamble);
        }
        while (cursor.advance(bytes_at_a_time, visit)) {
        }
        if (cursor.offset() >= zeros.start()) {
            zeros.throw_damage();
        }
        check_finished(*file, survey.preamble);
        // Zeros read as an end record, so a hole in the file looks like an early end.
        if (cursor.block_end() < survey.preamble.table_offset.value_or(file->size())) {
            throw_damaged(file->name(), cursor.offset(), "the log ends here, and more blocks follow");
        }
    });
    survey.stop = cursor.offset();
    surveyor.finish();
    losses.report(context, file->name(), kept_text(survey.summary.total()));
    return survey;
}

}  // namespace muster::formats::clog2
