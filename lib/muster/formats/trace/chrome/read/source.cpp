#include <muster/formats/trace/chrome/read/source.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/trace/chrome/common/gzip.hpp>
#include <muster/formats/trace/chrome/read/document.hpp>
#include <muster/formats/trace/chrome/read/event_source.hpp>

#include <set>

namespace muster::formats::chrome {
namespace {

// Cuts the text where entries seem to meet, so that the pieces can be parsed side by side.
class Cutter {
public:
    struct TextBlock {
        Bytes text;
        /// Where its last comma is, if it ends at a seam.
        std::optional<std::size_t> comma;
    };

    Cutter(TextReader& reader, std::size_t most) : reader_(&reader), most_(most) {}

    // The first piece and the last are never entries alone, so they are kept small.
    std::optional<TextBlock> next() {
        TextBlock piece{.text = std::exchange(rest_, {})};
        if (has_ended_) {
            return piece.text.empty() ? std::nullopt : std::optional(std::move(piece));
        }
        const std::size_t kept = piece.text.size();
        const std::size_t count = reader_->read({piece.text.extend(size_), size_});
        piece.text.resize(kept + count);
        has_ended_ = count < size_;
        size_ = std::min(4 * size_, most_);
        if (const std::optional<Seam> seam = last_seam(as_text(piece.text))) {
            rest_.append(ByteView(piece.text).subspan(seam->next));
            piece.text.resize(seam->next);
            piece.comma = seam->comma;
        }
        return piece;
    }

    static constexpr std::size_t least = 1U << 13U;

private:
    TextReader* reader_;
    std::size_t most_;
    std::size_t size_ = least;
    Bytes rest_;
    bool has_ended_ = false;
};

// Nothing if the piece is not whole, valid entries. The document then finds out why.
std::optional<Batch> try_batch(const Cutter::TextBlock& piece, BlockStore& store) {
    try {
        return piece.comma ? std::optional(parse_batch(as_text(piece.text).substr(0, *piece.comma), &store))
                           : std::nullopt;
    } catch (const Malformed&) {
        return std::nullopt;
    }
}

void read_profile(const Context& context, InputFile& file, bool is_large, Profile& profile) {
    const unsigned threads = thread_count(context);
    profile.file = file.name();
    profile.most_waiting_bytes = largest_whole(context);
    TextReader reader(file);
    Cutter cutter(reader, batch_bytes(context, {.least = Cutter::least, .best = 1U << 19U, .swell = 8}));
    Document document(context, reader.is_packed() ? file.name() + " (unpacked)" : file.name(), profile);
    run_pipeline(context, is_large ? threads + 2 : 1, [&]() -> Task {
        std::optional<Cutter::TextBlock> cut = cutter.next();
        if (!cut) {
            return nullptr;
        }
        if (is_large) {
            context.progress(reader.position(), file.is_pipe() ? 0 : file.size());
        }
        return [&, piece = std::make_shared<Cutter::TextBlock>(std::move(*cut))]() -> Commit {
            auto batch = std::make_shared<std::optional<Batch>>(try_batch(*piece, *profile.store));
            return [&, piece, batch] { document.add(as_text(piece->text), std::move(*batch)); };
        };
    });
    document.finish(reader.failure());
}

void tell_of(const Context& context, const SurveyedFile& file) {
    const Profile& profile = file.profile;
    if (!file.placement.note.empty()) {
        context.note(file.name + file.placement.note);
    }
    if (profile.negative_durations > 0) {
        context.note(fmt::format("{}: slices with a negative duration, kept as instants: {}", file.name,
                                 profile.negative_durations));
    }
}

}  // namespace

void open(const TraceSurvey& survey) {
    const Context& context = survey.context;
    const unsigned threads = thread_count(context);
    const auto store = std::make_shared<BlockStore>(context);
    std::uint64_t total_size = 0;
    std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
    for (const InputPointer& file : survey.files) {
        total_size += file->is_pipe() ? 0 : file->size();
        // Without a rank of its own, it would pass for two.
        if (!seen.emplace(file->identity().device, file->identity().inode).second) {
            fail(Fault::conflict, "{}: is named twice among the inputs", file->name());
        }
    }
    std::vector<std::pair<std::size_t, std::shared_ptr<SurveyedFile>>> files;
    Bytes claims;
    survey.for_each_file([&](const InputPointer& input) -> Commit {
        auto file = std::make_shared<SurveyedFile>(
            SurveyedFile{.context = &context, .name = input->name(), .profile = Profile(store)});
        // Many small files keep the threads busy by themselves.
        read_profile(context, *input, input->is_pipe() || 4 * threads * input->size() > total_size, file->profile);
        if (survey.assigned_ranks->contains(file->name) && file->profile.own_tracks.empty()) {
            file->profile.rank = survey.assigned_ranks->at(file->name);
        } else if (!file->profile.rank && file->profile.own_tracks.empty()) {
            file->profile.rank = rank_of_folder(file->name);
        }
        file->memory = limit_overlap(*store, file->profile.runs, batch_bytes(context, {.best = 1U << 27U}));
        file->layout = lay_out(context, file->profile);
        return [&, file, position = survey.positions[static_cast<std::size_t>(&input - survey.files.data())]] {
            put_claim(claims, position, file->profile, file->layout);
            files.emplace_back(position, file);
        };
    });
    std::map<std::size_t, Placement> placements =
        settle(survey.share ? survey.share(std::move(claims)) : std::vector{std::move(claims)});
    if (std::ranges::any_of(files, [](const auto& file) {
            return !file.second->profile.rank && file.second->profile.own_tracks.empty();
        })) {
        survey.note_order();
    }
    for (auto& [position, file] : files) {
        file->placement = std::move(placements.at(position));
        tell_of(context, *file);
        // A job's size shows a missing file only where there are several.
        Profile& profile = file->profile;
        if (!profile.rank && profile.own_tracks.empty() && !survey.is_counted &&
            (profile.job_size == 0 || (profile.job_size > 1 && placements.size() == 1))) {
            profile.account.doubt(
                "its rank is only its place among the inputs, and nothing says that they are all there; --expect does");
        }
        const Losses losses = std::move(file->profile.losses);
        trace::Part part = make_part(std::move(file));
        losses.report(context, part.name, kept_text(part.summary->total()));
        survey.add(std::move(part));
    }
}

}  // namespace muster::formats::chrome
