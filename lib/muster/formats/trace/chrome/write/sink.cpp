#include <muster/formats/trace/chrome/write/sink.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/chrome/common/gzip.hpp>
#include <muster/formats/trace/chrome/common/records.hpp>
#include <muster/formats/trace/chrome/write/entry_writer.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>
#include <muster/trace/summary.hpp>

namespace muster::formats::chrome {
namespace {

// The events wait in their native encoding until `Tracks` has seen them all. Then any thread can write any of them.
class JsonSink : public trace::Sink {
public:
    JsonSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : context_(&context),
          definitions_(&definitions),
          output_(&output),
          store_(context),
          tracks_(context, definitions) {}

    Commit prepare(trace::SlicePointer slice) override {
        auto parts = std::make_shared<std::vector<trace::Slice>>(split_for_blocks(*slice));
        if (parts->empty()) {
            parts->push_back(std::move(*slice));
        }
        auto kept = std::make_shared<std::vector<Kept>>();
        for (const trace::Slice& part : *parts) {
            const trace::EncodedBlock block = encode_block(part, 1);
            kept->push_back({.base = block.base, .events = store_.keep(block.payload)});
        }
        return [this, parts, kept] {
            for (std::size_t at = 0; at < parts->size(); ++at) {
                const trace::Slice& part = (*parts)[at];
                const Buffer<Mark> marks = tracks_.add(part);
                kept_.push_back((*kept)[at]);
                kept_.back().marks = store_.keep(bytes_in(marks));
                extent_.include({.events = part.events.size(), .first = part.first_time(), .last = part.last_time()});
            }
        };
    }

    void finish() override {
        const trace::Time base = extent_.events == 0 ? 0 : extent_.first;
        if (extent_.events > 0 && trace::distance(base, extent_.last) >= trace::latest_time) {
            fail(Fault::limit, "{}: Chrome JSON cannot hold a trace of more than 292 years", output_->name());
        }
        tracks_.finish();
        const EntryWriter entries(*definitions_, tracks_, base);
        TextWriter writer(*output_, lower_case(output_->name()).ends_with(".gz"));
        writer.write(writer.prepare(entries.head()));
        write_events(entries, writer);
        writer.write(writer.prepare(EntryWriter::tail()));
        writer.finish();
    }

private:
    struct Kept {
        trace::Time base;
        BlockStore::Block events;
        BlockStore::Block marks;
    };
    struct Marked {
        trace::SlicePointer slice;
        std::vector<std::uint32_t> marks;
    };

    [[nodiscard]] std::shared_ptr<const Marked> fetch(std::size_t number) {
        Bytes storage;
        const Kept& kept = kept_[number];
        auto marked = std::make_shared<Marked>();
        marked->slice = trace::decode_block(store_.fetch(kept.events, storage), kept.base, {});
        marked->marks.resize(marked->slice->events.size());
        for (ByteReader reader(store_.fetch(kept.marks, storage)); !reader.at_end();) {
            const auto mark = reader.get<Mark>();
            marked->marks[mark.event] = mark.track;
        }
        tracks_.mark_enters(number, marked->marks);
        return marked;
    }

    void write_events(const EntryWriter& entries, TextWriter& writer) {
        const std::size_t in_flight = thread_count(*context_) + 2;
        const std::size_t piece_bytes = batch_bytes(*context_, {.least = 1U << 14U, .best = 1U << 19U, .swell = 2});
        std::size_t fetched = 0;
        std::shared_ptr<const Marked> marked;
        std::uint32_t end = 0;
        run_pipeline(*context_, in_flight, [&]() -> Task {
            if (!marked || end == marked->marks.size()) {
                if (fetched == kept_.size()) {
                    return nullptr;
                }
                context_->progress(fetched, kept_.size());
                marked = fetch(fetched++);
                end = 0;
            }
            const std::uint32_t first = end;
            for (std::size_t bytes = 0; bytes < piece_bytes && end < marked->marks.size(); ++end) {
                bytes += entries.size_of(*marked->slice, marked->slice->events[end]);
            }
            return [&entries, &writer, marked, first, end]() -> Commit {
                return [&writer, piece = writer.prepare(entries.entries(*marked->slice, marked->marks, first, end))] {
                    writer.write(piece);
                };
            };
        });
    }

    const Context* context_;
    const trace::Definitions* definitions_;
    OutputFile* output_;
    BlockStore store_;
    Tracks tracks_;
    std::vector<Kept> kept_;
    trace::Extent extent_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<JsonSink>(context, definitions, output);
}

}  // namespace muster::formats::chrome
