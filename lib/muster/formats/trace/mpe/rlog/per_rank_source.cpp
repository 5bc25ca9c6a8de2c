#include <muster/formats/trace/mpe/rlog/source.hpp>

#include <muster/base/io/zero_tail.hpp>
#include <muster/base/losses.hpp>
#include <muster/formats/trace/mpe/bad_records.hpp>
#include <muster/formats/trace/mpe/rlog/log.hpp>
#include <muster/trace/matching/series.hpp>

#include <deque>

namespace muster::formats::rlog {
namespace {

using trace::Kind;

enum class Type : std::int32_t { end = 1, event = 2, half = 4, state = 5, communicator = 6 };

// With the prefix, by type. Types that are never written have 0.
constexpr std::array<std::uint8_t, 7> record_sizes{0, 8, 40, 0, 40, 80, 16};

std::optional<bool> per_rank_byte_order(ByteView head) {
    return byte_order(head, static_cast<std::int32_t>(Type::state), prefix_size + state_size);
}

// A state is logged when it ends, so no event can be placed before the whole file is read. All go to the store.
class Surveyor {
public:
    Surveyor(const Context& context, Log& log, DefinitionShare for_uses)
        : log_(&log),
          zeros_(*log.file),
          bad_(context, log.file->name()),
          builder_(context, *log.store),
          halves_at_a_time_(halves_at_a_time(context)),
          states_{.is_in_store = true, .share = std::move(for_uses)},
          counters_(context) {}

    void read() {
        constexpr std::size_t bytes_at_a_time = std::size_t{1} << 16U;
        InputFile& file = *log_->file;
        Bytes buffer(bytes_at_a_time);
        while (!has_ended_) {
            const std::uint64_t before = offset_;
            walk(ByteView(buffer).first(file.read_some(offset_, buffer)));
            if (offset_ == before) {
                throw_truncated(file.name(), file.size(), "the log has no end record");
            }
        }
        if (offset_ < file.size()) {
            throw_damaged(file.name(), offset_, "more bytes follow the end record");
        }
    }

    void finish() {
        bad_.report();
        shelve(sends_);
        shelve(receives_);
        if (rank_) {
            states_.rank = *rank_;
            states_.chains = builder_.finish();
            log_->ranks.push_back(std::move(states_));
        }
    }

private:
    struct Waiting {
        Halves batch;
        Bytes halves;
    };

    void walk(ByteView rest) {
        while (!has_ended_ && rest.size() >= prefix_size) {
            const Fields record(rest.data(), log_->big_endian);
            const auto type = record.at<std::uint32_t>(0);
            const auto size = record.at<std::uint32_t>(4);
            if (type >= record_sizes.size() || size != record_sizes[type] || size == 0) [[unlikely]] {
                throw_damaged(log_->file->name(), offset_,
                              fmt::format("a record has type {} and length {}", record.integer(0), record.integer(4)));
            }
            if (size > rest.size()) {
                return;
            }
            if (static_cast<Type>(type) != Type::end) {
                zeros_.check_record(offset_ + size, prefix_size);
            }
            bad_.attempt(offset_, [&] { add(static_cast<Type>(type), record.from(prefix_size)); });
            rest = rest.subspan(size);
            offset_ += size;
        }
    }

    void add(Type type, const Fields& body) {
        switch (type) {
            case Type::event: {
                const Interval interval = interval_of(body);
                claim(body.rank_at(0));
                builder_.add(interval, body);
                states_.count(interval);
                break;
            }
            case Type::half:
                add_half(body);
                break;
            case Type::state:
                mpe::redefine(log_->account, log_->states, body.integer(0), name_of(body));
                log_->count_states();
                break;
            case Type::communicator:
                if (!rank_) {
                    claim(body.rank_at(4));
                } else {
                    log_->account.omit("records of communicators other than the world are left out");
                }
                break;
            case Type::end:
                has_ended_ = true;
        }
    }

    void claim(trace::Rank rank) {
        if (rank_.value_or(rank) != rank) [[unlikely]] {
            malformed("the file of rank {} holds a record of rank {}", *rank_, rank);
        }
        rank_ = rank;
    }

    void add_half(const Fields& body) {
        if (body.at<std::uint32_t>(0) > 1) {
            malformed("half an arrow has the direction {}", body.integer(0));
        }
        Waiting& waiting = body.integer(0) == 1 ? sends_ : receives_;
        Half half{.time = body.time_at(24),
                  .rank = body.rank_at(4),
                  .peer = mpe::peer_or_unknown(body.integer(8)),
                  .tag = std::max(body.integer(12), trace::unknown),
                  .length = std::max(body.integer(16), trace::unknown)};
        claim(half.rank);
        account_for_wildcards(log_->account, {body.integer(8), body.integer(12), body.integer(16)});
        half.number =
            counters_.at(trace::Series::of(half.rank, waiting.batch.kind, {.peer = half.peer, .tag = half.tag}))++;
        log_->count(waiting.batch, half);
        put(waiting.halves, half);
        if (waiting.batch.extent.events == halves_at_a_time_) {
            shelve(waiting);
        }
    }

    void shelve(Waiting& waiting) {
        waiting.batch.load = [store = log_->store.get(), offset = log_->store->append(waiting.halves).offset,
                              count = waiting.batch.extent.events] {
            Buffer<Half> halves(count);
            store->read(offset, bytes_in(halves));
            return halves;
        };
        log_->halves.push_back(std::exchange(waiting.batch, {.kind = waiting.batch.kind}));
        waiting.halves.clear();
    }

    Log* log_;
    ZeroTail zeros_;
    mpe::BadRecords bad_;
    ChainBuilder builder_;
    std::size_t halves_at_a_time_;
    std::uint64_t offset_ = 0;
    bool has_ended_ = false;
    std::optional<trace::Rank> rank_;
    RankStates states_;
    trace::SeriesCounters counters_;
    Waiting sends_{.batch = {.kind = Kind::send}};
    Waiting receives_{.batch = {.kind = Kind::recv}};
};

Log survey_log(const TraceSurvey& survey, const InputPointer& file, std::shared_ptr<Store> store) {
    const Context& context = survey.context;
    file->spool(context.tmpdir);
    const auto held = file->hold();
    const std::optional<bool> big_endian = per_rank_byte_order(file->head(prefix_size));
    if (!big_endian) {
        fail(Fault::wrong_format, "{}: is not an IRLOG file", file->name());
    }
    Log log{.file = file,
            .big_endian = *big_endian,
            .store = std::move(store),
            .share = DefinitionShare(survey.definition_quota)};
    Surveyor surveyor(context, log, DefinitionShare(survey.definition_quota));
    log.losses.attempt(context, [&] { surveyor.read(); });
    surveyor.finish();
    return log;
}

// The states of a job. irlog2rlog lets the last file's definition count, which is usually the highest rank's.
class JobStates {
public:
    explicit JobStates(const TraceSurvey& survey) : share_(survey.definition_quota) {}

    /// Keeps in `log` only the names in which it differs, since every rank repeats hundreds.
    void learn(Log& log) {
        const trace::Rank rank = log.ranks.empty() ? 0 : log.ranks[0].rank;
        for (const auto& [id, name] : log.states) {
            learn(id, rank, name);
        }
        std::erase_if(log.states, [&](const auto& own) { return known_[own.first].first == own.second.text; });
        log.count_states();
        size_ = std::max(size_, rank + 1);
    }

    /// What other processes have learnt. Our own first names stand, since our logs have given theirs up for them.
    void pool(const TraceSurvey& survey) {
        Bytes own;
        put(own, size_);
        for (const auto& [id, known] : known_) {
            for (const auto& [text, coloured] : known.colours) {
                put(own, std::array{id, coloured.first});
                put_string(own, text);
                put_string(own, coloured.second);
            }
        }
        for (const Bytes& bytes : survey.share(std::move(own))) {
            ByteReader reader(bytes);
            size_ = std::max(size_, reader.get<trace::Rank>());
            while (!reader.at_end()) {
                const auto [id, rank] = reader.get<std::array<std::int32_t, 2>>();
                learn(id, rank, {std::string(reader.string()), std::string(reader.string())});
            }
        }
    }

    /// A rank's own name for an id counts first.
    void complete(Log& log) const {
        for (const auto& [id, known] : known_) {
            trace::Name& name = log.states.try_emplace(id, trace::Name{.text = known.first}).first->second;
            name.colour = known.colours.at(name.text).second;
            if (known.has_rival_colours) {
                log.account.omit("ranks give one state different colours, of which the highest rank's is kept");
            }
        }
    }

    [[nodiscard]] trace::Rank size() const { return size_; }

private:
    struct Known {
        std::string first;
        /// For each name that the id has, the highest rank that gave it, and that rank's colour.
        std::map<std::string, std::pair<trace::Rank, std::string>> colours;
        bool has_rival_colours = false;
    };

    void learn(std::int32_t id, trace::Rank rank, const trace::Name& name) {
        Known& known = known_.try_emplace(id, Known{.first = name.text}).first->second;
        // Its entries here, and its place among the names of each part in turn.
        constexpr std::uint64_t name_bytes = 576;
        share_.add(known.colours.contains(name.text) ? 0 : name_bytes);
        auto& [colour_rank, colour] = known.colours[name.text];
        known.has_rival_colours = known.has_rival_colours || (!colour.empty() && colour != name.colour);
        if (rank >= colour_rank) {
            std::tie(colour_rank, colour) = std::tie(rank, name.colour);
        }
    }

    std::map<std::int32_t, Known> known_;
    DefinitionShare share_;
    trace::Rank size_ = 0;
};

}  // namespace

bool recognise_per_rank(ByteView head) { return per_rank_byte_order(head).has_value(); }

void open_per_rank(const TraceSurvey& survey) {
    const auto store = std::make_shared<Store>(survey.context);
    JobStates job(survey);
    std::deque<Log> logs;
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        auto log = std::make_shared<Log>(survey_log(survey, file, store));
        return [&, log] { job.learn(logs.emplace_back(std::move(*log))); };
    });
    if (survey.share) {
        job.pool(survey);
    }
    for (; !logs.empty(); logs.pop_front()) {
        job.complete(logs.front());
        const Losses losses = std::move(logs.front().losses);
        trace::Part part = part_of(survey, std::move(logs.front()));
        losses.report(survey.context, part.name, kept_text(part.summary->total()));
        part.format = "irlog";
        part.is_read_only = true;
        part.definitions.job_size = job.size();
        survey.add(std::move(part));
    }
}

}  // namespace muster::formats::rlog
