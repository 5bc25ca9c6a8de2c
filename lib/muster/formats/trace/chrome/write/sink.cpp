#include <muster/formats/trace/chrome/write/sink.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/chrome/common/gzip.hpp>
#include <muster/formats/trace/chrome/write/entry_writer.hpp>

namespace muster::formats::chrome {
namespace {

class JsonSink : public trace::Sink {
public:
    JsonSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : context_(&context),
          definitions_(&definitions),
          output_(&output),
          plan_(context, definitions, viewer::Plan::Flows::as_events),
          deferred_(context),
          piece_bytes_(batch_bytes(context, {.least = 1U << 14U, .best = 1U << 19U, .swell = 2})) {}

    Commit prepare(trace::SlicePointer slice) override { return plan_.prepare(slice); }

    void finish() override {
        const trace::Extent& extent = plan_.extent();
        const trace::Time base = extent.events == 0 ? 0 : extent.first;
        if (extent.events > 0 && trace::distance(base, extent.last) >= trace::latest_time) {
            fail(Fault::limit, "{}: Chrome JSON cannot hold a trace of more than 292 years", output_->name());
        }
        plan_.finish();
        const EntryWriter entries(*definitions_, plan_, base);
        TextWriter writer(*output_, lower_case(output_->name()).ends_with(".gz"));
        writer.write(writer.prepare(entries.head()));
        write_events(entries, writer);
        write_deferred(writer);
        writer.write(writer.prepare(EntryWriter::tail()));
        writer.finish();
    }

private:
    void write_events(const EntryWriter& entries, TextWriter& writer) {
        std::shared_ptr<const viewer::Sheet> sheet;
        std::uint32_t end = 0;
        run_pipeline(*context_, thread_count(*context_) + 2, [&]() -> Task {
            if (!sheet || end == sheet->cues.size()) {
                sheet = plan_.next();
                end = 0;
            }
            if (!sheet) {
                return nullptr;
            }
            const std::uint32_t first = end;
            for (std::size_t bytes = 0; bytes < piece_bytes_ && end < sheet->cues.size(); ++end) {
                bytes += entries.size_of(*sheet, end);
            }
            return [this, &entries, &writer, sheet, first, end]() -> Commit {
                EntryWriter::Texts texts = entries.entries(*sheet, first, end);
                return [this, &writer, piece = writer.prepare(std::move(texts.at_once)),
                        later = std::move(texts.deferred)] {
                    writer.write(piece);
                    for (const auto& [turn, text] : later) {
                        deferred_.add(turn, as_bytes(text));
                    }
                };
            };
        });
    }

    void write_deferred(TextWriter& writer) {
        run_pipeline(*context_, thread_count(*context_) + 2, [&]() -> Task {
            auto text = std::make_shared<std::string>();
            while (text->size() < piece_bytes_ && deferred_.take(*text)) {
            }
            if (text->empty()) {
                return nullptr;
            }
            return [&writer, text]() -> Commit {
                return [&writer, piece = writer.prepare(std::move(*text))] { writer.write(piece); };
            };
        });
    }

    const Context* context_;
    const trace::Definitions* definitions_;
    OutputFile* output_;
    viewer::Plan plan_;
    viewer::Deferred deferred_;
    std::size_t piece_bytes_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<JsonSink>(context, definitions, output);
}

}  // namespace muster::formats::chrome
