#include <muster/trace/text/event_printer.hpp>

#include <muster/trace/attributes.hpp>

#include <algorithm>
#include <bit>

namespace muster::trace {
namespace {

enum class Field : std::uint8_t {
    time,
    rank,
    thread,
    kind,
    name,
    peer,
    tag,
    bytes,
    comm,
    value,
    attrs,
    seq,
    op,
    begin
};

std::vector<Column> event_columns() {
    using enum Column::Align;
    return {{"time", right},
            {"rank", right},
            Column::of_numbers("thread", 1),
            {"kind"},
            Column::of_text("name"),
            {"peer", right},
            {"tag", right},
            {"bytes", right},
            Column::of_text("comm", 2),
            Column::of_floats("value"),
            Column::of_text("attrs", 3),
            {"seq", right, true},
            {"op", left, true},
            {"begin", right, true}};
}

// Text that is copied many times. Copying a fixed size takes one instruction, where a varying one takes a call.
class Fragment {
public:
    static constexpr std::size_t slack = 32;

    Fragment() : Fragment("") {}
    explicit Fragment(std::string text) : size_(text.size()), padded_(std::move(text)) {
        padded_.resize(size_ + slack);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::string_view text() const { return {padded_.data(), size_}; }
    // May overwrite `slack` bytes past the result.
    char* write(char* out) const {
        std::memcpy(out, padded_.data(), slack);
        if (size_ > slack) [[unlikely]] {
            std::memcpy(out, padded_.data(), size_);
        }
        return out + size_;
    }

private:
    std::size_t size_;
    std::string padded_;
};

constexpr std::size_t max_number_text = 32;

template <class Number>
char* write_number(char* out, Number number) {
    return std::to_chars(out, out + max_number_text, number).ptr;
}

class EventPrinter : public Sink {
public:
    EventPrinter(const Definitions& definitions, OutputFile& output, const PrintOptions& options)
        : definitions_(&definitions),
          table_(output, event_columns(), options.table),
          origin_(options.origin),
          as_stored_(options.as_stored),
          is_json_(table_.style() == TableStyle::jsonl),
          nothing_(is_json_ ? "null" : "") {
        const auto cell = [this](std::string_view text) { return cell_for(text); };
        learn_definitions();
        std::ranges::transform(kind_names, kinds_.begin(), cell);
        std::ranges::transform(operation_names, operations_.begin(), cell);
        plain_plan_ = plan(false);
        detailed_plan_ = plan(true);
    }

    Commit prepare(SlicePointer slice) override {
        learn_definitions();
        auto text = std::make_shared<Buffer<char>>();
        text->reserve(slice->events.size() * (is_json_ ? 192 : 64));
        Row row{.slice = slice.get()};
        for (const Position at : as_stored_ ? stored_order(*slice) : time_order(*slice)) {
            row.event = slice->events[at.event];
            row.location = slice->runs[at.run].location;
            write_row(*text, row);
        }
        return [this, text] { table_.print({text->data(), text->size()}); };
    }
    void finish() override { table_.finish(); }

private:
    struct Row {
        const Slice* slice;
        Event event;
        Location location;
        std::string attributes;
    };
    // The cells that vary, each with all the fixed text before it.
    struct Plan {
        std::vector<std::pair<Fragment, Field>> cells;
        Fragment end;
    };

    [[nodiscard]] Fragment cell_for(std::string_view text) const {
        return text.empty() ? nothing_ : Fragment(Rows(table_).encode(text));
    }

    void learn_definitions() {
        while (names_.size() < definitions_->names.size()) {
            names_.push_back(cell_for(definitions_->names[names_.size()].text));
        }
        while (communicators_.size() < definitions_->communicators.size()) {
            communicators_.push_back(cell_for(definitions_->communicators[communicators_.size()].key));
        }
    }

    [[nodiscard]] Plan plan(bool detailed) const {
        Plan result;
        std::string fixed;
        for (std::size_t cell = 0; cell < table_.chosen().size(); ++cell) {
            const auto field = static_cast<Field>(table_.chosen()[cell]);
            fixed += table_.cell_prefix(cell);
            if (detailed || field <= Field::name) {
                result.cells.emplace_back(Fragment(std::exchange(fixed, {})), field);
            } else {
                fixed += nothing_.text();
            }
        }
        result.end = Fragment(fixed.append(table_.row_end()));
        return result;
    }

    [[nodiscard]] std::string attributes_cell(ByteView attributes) const {
        const std::string json = attributes_text(attributes);
        return is_json_ || table_.style() == TableStyle::aligned ? json : Rows(table_).encode(json);
    }

    void write_row(Buffer<char>& text, Row& row) const {
        const bool detailed = row.event.packed > static_cast<std::uint32_t>(Kind::instant);
        const Detail& detail = row.slice->detail(row.event);
        // Any one cell may be asked for in every column.
        std::size_t widest_cell = max_number_text + names_[row.event.name].size();
        if (detailed) {
            row.attributes =
                detail.attributes_size == 0 ? nothing_.text() : attributes_cell(row.slice->attributes(row.event));
            widest_cell += row.attributes.size() + communicators_[detail.communicator].size();
        }
        char* out = text.extend(table_.chosen().size() * (widest_cell + Fragment::slack) + Fragment::slack);
        const Plan& chosen = detailed ? detailed_plan_ : plain_plan_;
        for (const auto& [before, field] : chosen.cells) {
            out = before.write(out);
            out = field <= Field::name ? write_common(out, field, row) : write_detail(out, field, row, detail);
        }
        text.resize(static_cast<std::size_t>(chosen.end.write(out) - text.data()));
    }

    char* write_time(char* out, Time time) const {
        *out = '"';
        out += is_json_ ? 1 : 0;
        out = write_seconds(out, time, origin_);
        *out = '"';
        return out + (is_json_ ? 1 : 0);
    }

    char* write_common(char* out, Field field, const Row& row) const {
        switch (field) {
            case Field::time:
                return write_time(out, row.event.time);
            case Field::rank:
                return write_number(out, row.location.rank);
            case Field::thread:
                return write_number(out, row.location.thread);
            case Field::kind:
                return kinds_[static_cast<std::size_t>(row.event.kind())].write(out);
            default:
                return names_[row.event.name].write(out);
        }
    }

    char* write_if_known(char* out, std::int64_t number) const {
        return number < 0 ? nothing_.write(out) : write_number(out, number);
    }

    char* write_counter(char* out, const Detail& detail) const {
        const auto type = static_cast<CounterType>(detail.variant);
        if (type != CounterType::float64) {
            return type == CounterType::int64 ? write_number(out, static_cast<std::int64_t>(detail.number))
                                              : write_number(out, detail.number);
        }
        const auto value = std::bit_cast<double>(detail.number);
        if (!is_json_) {
            return write_number(out, value);
        }
        std::string json;
        JsonWriter(json).number(value);
        return std::ranges::copy(json, out).out;
    }

    char* write_detail(char* out, Field field, const Row& row, const Detail& detail) const {
        const Kind kind = row.event.kind();
        switch (field) {
            case Field::peer:
                return write_if_known(out, detail.peer);
            case Field::tag:
                return write_if_known(out, kind == Kind::flow ? detail.variant : detail.tag);
            case Field::bytes:
                return write_if_known(out, detail.bytes);
            case Field::comm:
                return communicators_[detail.communicator].write(out);
            case Field::value:
                if (kind == Kind::counter) {
                    return write_counter(out, detail);
                }
                return kind == Kind::flow ? write_number(out, detail.number) : nothing_.write(out);
            case Field::seq:
                return is_communication(kind) && detail.number != unnumbered ? write_number(out, detail.number)
                                                                             : nothing_.write(out);
            case Field::op:
                return (kind == Kind::collective ? operations_[detail.variant] : nothing_).write(out);
            case Field::begin:
                return kind == Kind::collective
                           ? write_time(out, wrapping_subtract(row.event.time, static_cast<Time>(detail.lead)))
                           : nothing_.write(out);
            default:
                return std::ranges::copy(row.attributes, out).out;
        }
    }

    const Definitions* definitions_;
    Table table_;
    Time origin_;
    bool as_stored_;
    bool is_json_;
    Fragment nothing_;
    std::vector<Fragment> names_;
    std::vector<Fragment> communicators_;
    std::array<Fragment, kind_names.size()> kinds_{};
    std::array<Fragment, operation_names.size()> operations_{};
    Plan plain_plan_;
    Plan detailed_plan_;
};

}  // namespace

std::vector<std::string> all_event_columns() {
    std::vector<std::string> names;
    for (Column& column : event_columns()) {
        names.push_back(std::move(column.name));
    }
    return names;
}

std::unique_ptr<Sink> create_event_printer(const Definitions& definitions, OutputFile& output,
                                           const PrintOptions& options) {
    return std::make_unique<EventPrinter>(definitions, output, options);
}

}  // namespace muster::trace
