#include <muster/formats/trace/mpe/alog/sink.hpp>

#include <muster/base/memory/store.hpp>
#include <muster/base/text/number_text.hpp>
#include <muster/formats/trace/mpe/alog/event_ids.hpp>
#include <muster/formats/trace/mpe/pairing_check.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/summary.hpp>

namespace muster::formats::alog {
namespace {

using trace::Kind;

// The header counts the events, so they wait in a store until it can be written.
class AlogSink : public trace::Sink {
public:
    AlogSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : definitions_(&definitions),
          output_(&output),
          omissions_(context, output.name(), "ALOG"),
          pairing_(context, omissions_),
          ids_(definitions),
          store_(context),
          processes_(definitions.job_size) {
        for (const trace::LocationInfo& info : definitions.locations) {
            processes_ = std::max(processes_, info.location.rank + 1);
        }
    }

    Commit prepare(trace::SlicePointer slice) override {
        return in_time_order(std::move(slice), [this](const Occurrence& event) { write(event); });
    }

    void finish() override {
        pairing_.finish();
        omissions_.drop("names and colours that no line can hold", ids_.define_the_rest());
        std::string header;
        const auto add = [&](Type type, std::int64_t data, std::int64_t time = 0, std::string_view text = {}) {
            append_line(header, {.type = static_cast<int>(type), .data = data, .time = time, .text = text});
        };
        add(Type::creator, 0, 0, ids_.header().creator.empty() ? own_creator : ids_.header().creator);
        add(Type::events, static_cast<std::int64_t>(microseconds_.events));
        add(Type::processes, processes_);
        add(Type::tasks, 1);
        add(Type::event_types, static_cast<std::int64_t>(ids_.used_count()));
        add(Type::start, 0, microseconds_.events == 0 ? 0 : microseconds_.first);
        add(Type::end, 0, microseconds_.events == 0 ? 0 : microseconds_.last);
        add(Type::cycles, 1);
        add(Type::rollover, 0);
        output_->write(as_bytes(header));
        output_->write(as_bytes(ids_.header().definitions()));
        store_.copy_to(*output_, {.size = store_.size()});
        output_->write(as_bytes(lines_));
        omissions_.report();
    }

private:
    void write(const Occurrence& event) {
        constexpr std::size_t bytes_at_a_time = std::size_t{1} << 16U;
        if (event.location.thread != 0) {
            alter(omissions_, mpe::other_threads, event);
            return;
        }
        if (event.kind > Kind::recv) {
            leave_out(omissions_, event);
            return;
        }
        Line line{.process = event.location.rank, .time = microseconds_of(event)};
        text_.clear();
        if (is_message(event.kind)) {
            describe_message(event, line);
        } else {
            if (ids_.is_altered(event.name)) {
                alter(omissions_, {.what = "names that are empty, padded or more than a line", .remedy = "changed"},
                      event);
            }
            line.type = ids_.of(event.kind, event.name);
        }
        add_attributes(event, line);
        line.text = text_;
        append_line(lines_, line);
        if (lines_.size() >= bytes_at_a_time) {
            store_.append(as_bytes(lines_));
            lines_.clear();
        }
        microseconds_.include({.events = 1, .first = line.time, .last = line.time});
        processes_ = std::max(processes_, event.location.rank + 1);
    }

    std::int64_t microseconds_of(const Occurrence& event) {
        constexpr trace::Time unit = nanoseconds_per_microsecond;
        const trace::Time rest = event.time % unit;
        if (rest != 0) {
            alter(omissions_, {.what = "times between whole microseconds", .remedy = "rounded"}, event);
        }
        return std::clamp(event.time / unit + 2 * rest / unit, trace::earliest_time / unit, trace::latest_time / unit);
    }

    void describe_message(const Occurrence& event, Line& line) {
        drop_message_details(omissions_, *definitions_, event);
        pairing_.add(event, 0);
        line.type = event.kind == Kind::send ? mpe::send_event : mpe::recv_event;
        line.data = event.detail.peer;
        append_number(text_, event.detail.tag);
        text_ += ' ';
        append_number(text_, event.detail.bytes);
    }

    void add_attributes(const Occurrence& event, Line& line) {
        const bool has_room = !is_message(event.kind);
        for (trace::AttributeReader reader(event.attributes); reader.next();) {
            const auto* number = std::get_if<std::int64_t>(&reader.value());
            const auto* text = std::get_if<std::string_view>(&reader.value());
            if (number != nullptr && reader.key() == "task") {
                line.task = *number;
            } else if (number != nullptr && reader.key() == "data" && has_room) {
                line.data = *number;
            } else if (text != nullptr && reader.key() == "text" && has_room) {
                text_ = on_one_line(*text);
                omissions_.drop("line breaks, padding and excess length in texts", text_ == *text ? 0 : 1);
            } else {
                omissions_.drop("attributes other than an event's data and text");
            }
        }
    }

    const trace::Definitions* definitions_;
    OutputFile* output_;
    Omissions omissions_;
    mpe::PairingCheck pairing_;
    EventIds ids_;
    Store store_;
    trace::Rank processes_;
    trace::Extent microseconds_;
    std::string lines_;
    std::string text_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<AlogSink>(context, definitions, output);
}

}  // namespace muster::formats::alog
