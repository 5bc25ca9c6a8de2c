#include <muster/formats/trace/mpe/clog2/source.hpp>

#include <muster/formats/trace/mpe/clog2/event_reader.hpp>
#include <muster/trace/merge/sorter.hpp>

#include <deque>

namespace muster::formats::clog2 {
namespace {

constexpr std::size_t smallest_event_record = 32;

class FileOrderStream : public trace::Stream {
public:
    FileOrderStream(const Context& context, const KnownFile& known, std::size_t events)
        : reader_(context, known), events_(events) {}

    trace::SliceTask next() override {
        auto slice = std::make_shared<trace::Slice>();
        make_room(*slice, events_, details_last_time_ + details_last_time_ / 8);
        if (!reader_.read(*slice, events_ * smallest_event_record)) {
            return nullptr;
        }
        details_last_time_ = slice->details.size();
        return trace::ready(std::move(slice));
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return events_ * trace::typical_event_bytes; }

private:
    EventReader reader_;
    std::size_t events_;
    std::size_t details_last_time_ = 0;
};

class Clog2Source : public trace::Source {
public:
    Clog2Source(const TraceSurvey& survey, KnownFile known, const trace::Summary& summary)
        : context_(&survey.context),
          spill_(survey.spill),
          known_(std::move(known)),
          extent_(summary.total()),
          locations_(summary.locations.size()) {}

    std::vector<trace::Lane> lanes(const trace::Window& window) override {
        if (locations_ == 1) {
            return {{.first = extent_.first,
                     .last = extent_.last,
                     .memory = sizeof(EventReader) / 2 + trace::Lane::least_events * trace::typical_event_bytes,
                     .open = [this](std::size_t events) {
                         return std::make_unique<FileOrderStream>(*context_, known_, events);
                     }}};
        }
        // Only each location's own records are in order: a time shift can set one rank back behind the others.
        if (!sorter_) {
            auto sorter = std::make_unique<trace::Sorter>(*context_, spill_);
            EventReader reader(*context_, known_);
            sorter->read([&](trace::Slice& slice, std::size_t bytes) {
                bool more = true;
                while (more && slice.size_in_bytes() < bytes) {
                    more = reader.read(slice, std::min<std::size_t>(bytes / 4, 1U << 18U));
                }
                return more;
            });
            sorter_ = std::move(sorter);
        }
        return sorter_->lanes(window);
    }

private:
    const Context* context_;
    std::shared_ptr<trace::Spill> spill_;
    KnownFile known_;
    trace::Extent extent_;
    std::size_t locations_;
    std::unique_ptr<trace::Sorter> sorter_;
};

}  // namespace

bool recognise(ByteView head) { return as_text(head).starts_with("CLOG-02."); }

void open(const TraceSurvey& survey) {
    DefinitionPool pool(survey.definition_quota);
    Job job(pool, survey.definition_quota);
    std::deque<FileSurvey> files;
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        auto found = std::make_shared<FileSurvey>(survey_file(survey, pool, file));
        return [&, found] { job.learn(files.emplace_back(std::move(*found))); };
    });
    for (const Bytes& knowledge : survey.share ? survey.share(job.knowledge()) : std::vector<Bytes>()) {
        job.learn(knowledge);
    }
    const auto store = std::make_shared<Store>(survey.context);
    for (; !files.empty(); files.pop_front()) {
        const FileSurvey& file = files.front();
        trace::Part part{.name = file.file->name(), .format = "clog2", .is_read_only = !file.preamble.merged};
        KnownFile known{.file = file.file,
                        .preamble = file.preamble,
                        .stop = file.stop,
                        .dictionary = job.resolve(file, part),
                        .store = store};
        part.source = std::make_unique<Clog2Source>(survey, std::move(known), file.summary);
        survey.add(std::move(part));
    }
}

}  // namespace muster::formats::clog2
