#include <muster/array/join/recoded_source.hpp>

#include <muster/array/codec/value_range.hpp>
#include <muster/array/conventions/unpacking.hpp>
#include <muster/array/join/deflated_source.hpp>
#include <muster/array/join/inspection.hpp>
#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>

#include <map>

namespace muster::array {
namespace {

struct Recodings {
    std::vector<Variable> variables;
    /// Null for those that stay as they are.
    std::vector<decltype(Recoding::convert)> converters;
};

class RecodedSource final : public DeflatedSource {
public:
    RecodedSource(std::unique_ptr<Source> stored, std::shared_ptr<const Recodings> recodings)
        : stored_(std::move(stored)), recodings_(std::move(recodings)) {}

    [[nodiscard]] const std::string& name() const override { return stored_->name(); }
    [[nodiscard]] const Contents& contents() const override { return stored_->contents(); }
    [[nodiscard]] const std::vector<Variable>& variables() const override { return recodings_->variables; }
    [[nodiscard]] const std::vector<Step>& steps() const override { return stored_->steps(); }
    [[nodiscard]] const std::vector<Attribute>& attributes() const override { return stored_->attributes(); }
    [[nodiscard]] const Variable& stored_definition(std::size_t variable) const override {
        return stored_->stored_definition(variable);
    }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return stored_->steps_of(variable);
    }
    [[nodiscard]] std::uint64_t size_on_disk() const override { return stored_->size_on_disk(); }
    void verify_rest() const override { stored_->verify_rest(); }

    [[nodiscard]] Field field(std::size_t variable, Step step) const override {
        Field field = stored_->field(variable, step);
        if (is_recoded(variable)) {
            const std::size_t size = variables()[variable].type.size;
            if (!fits(field.shape, size)) {
                fail(Fault::limit, "{}: '{}' is past the limit of an array's size", name(), variables()[variable].name);
            }
            std::ranges::for_each(field.chunks, [size](Chunk& chunk) { chunk.element_size = size; });
        }
        return field;
    }

    [[nodiscard]] const Field* lasting_field(std::size_t variable) const override {
        return stored_size(variable) == variables()[variable].type.size ? stored_->lasting_field(variable) : nullptr;
    }

    void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const override {
        if (!is_recoded(address.variable)) {
            stored_->read(address, into, ahead);
        } else if (address.chunk->is_made_up) {
            fill(into, variables()[address.variable].fill);
        } else {
            Chunk chunk = *address.chunk;
            chunk.element_size = stored_size(address.variable);
            Bytes stored;
            stored_->read({address.variable, address.step, &chunk}, View::in(stored, chunk.element_size, into.box),
                          ahead);
            Bytes recoded = convert(address.variable, stored);
            copy(View::dense(recoded.data(), into.element_size, into.box), into);
        }
    }

    [[nodiscard]] std::optional<Bytes> stored_ranges(const ChunkAddress& address) const override {
        return is_recoded(address.variable) ? std::nullopt : stored_->stored_ranges(address);
    }

    bool scan_summaries(const ChunkAddress& address, std::int64_t first, std::int64_t last,
                        const SummaryVisitor& visit) const override {
        if (!is_recoded(address.variable)) {
            return stored_->scan_summaries(address, first, last, visit);
        }
        return stored_->scan_summaries(address, first, last, [&](std::int64_t position, const TileSummary* stored) {
            const std::optional<Bytes> range =
                stored != nullptr ? recoded_range(address.variable, stored->range) : std::nullopt;
            if (!range) {
                return visit(position, nullptr);
            }
            TileSummary summary{.level = stored->level, .range = *range, .counts = stored->counts};
            if (summary.counts) {
                // Other fill values may lie between the ends.
                summary.counts->missing = volume(address.chunk->grain);
            }
            visit(position, &summary);
        });
    }

    [[nodiscard]] Origins origins(const ChunkAddress& address) const override { return stored_->origins(address); }

    [[nodiscard]] bool copy_tile(const ChunkAddress& address, const Box& box, int level, Bytes& out) const override {
        return !is_recoded(address.variable) && stored_->copy_tile(address, box, level, out);
    }

    [[nodiscard]] std::optional<Box> deflated_grid(const ChunkAddress& address) const override {
        const DeflatedSource* source = as_deflated(address.variable);
        return source != nullptr ? source->deflated_grid(address) : std::nullopt;
    }

    [[nodiscard]] std::optional<Bytes> deflated_chunk(const ChunkAddress& address,
                                                      const WantedChunk& wanted) const override {
        const DeflatedSource* source = as_deflated(address.variable);
        return source != nullptr ? source->deflated_chunk(address, wanted) : std::nullopt;
    }

    [[nodiscard]] Series series(std::size_t variable, Step first, Step last) const override {
        Series series = stored_->series(variable, first, last);
        if (is_recoded(variable)) {
            series.values = convert(variable, series.values);
        }
        return series;
    }

private:
    [[nodiscard]] bool is_recoded(std::size_t variable) const { return recodings_->converters[variable] != nullptr; }
    [[nodiscard]] const DeflatedSource* as_deflated(std::size_t variable) const {
        return is_recoded(variable) ? nullptr : dynamic_cast<const DeflatedSource*>(stored_.get());
    }
    [[nodiscard]] std::size_t stored_size(std::size_t variable) const {
        return stored_->variables()[variable].type.size;
    }

    // Recoding keeps or reverses the order of values. So if both ends stay finite numbers, they are the new ends.
    [[nodiscard]] std::optional<Bytes> recoded_range(std::size_t variable, ByteView stored) const {
        if (stored.empty()) {
            return Bytes();
        }
        const Variable& before = stored_->definition(variable);
        const Variable& after = variables()[variable];
        const auto is_negative = [](ByteView element) { return element.back() > INT8_MAX; };
        const bool wraps =
            number_type_of(before) != before.type && is_negative(stored.first(before.type.size)) != is_negative(stored);
        Bytes ends(2 * after.type.size);
        if (wraps || !recodings_->converters[variable](stored, ends)) {
            return std::nullopt;
        }
        ValueSummary summary = value_summary(after.type, ends, after.fill);
        return summary.counts == ValueCounts() ? std::optional(std::move(summary.range)) : std::nullopt;
    }

    [[nodiscard]] Bytes convert(std::size_t variable, ByteView stored) const {
        const Variable& recoded = variables()[variable];
        Bytes elements(stored.size() / stored_size(variable) * recoded.type.size);
        if (!recodings_->converters[variable](stored, elements)) {
            fail(Fault::conflict, "{}: a time of '{}' cannot be given exactly in the earliest file's units, '{}'",
                 name(), recoded.name, text_attribute(recoded.attributes, "units"));
        }
        return elements;
    }

    std::unique_ptr<Source> stored_;
    std::shared_ptr<const Recodings> recodings_;
};

// Null if there is nothing to recode.
std::shared_ptr<const Recodings> find_recodings(const Source& source, const FindRecoding& find) {
    std::map<std::size_t, Recoding> found;
    for (std::size_t variable = 0; variable < source.variables().size(); ++variable) {
        if (std::optional<Recoding> recoding = find(source, variable)) {
            found.emplace(variable, std::move(*recoding));
        }
    }
    if (found.empty()) {
        return nullptr;
    }
    auto all = std::make_shared<Recodings>();
    for (std::size_t variable = 0; variable < source.variables().size(); ++variable) {
        const auto own = found.find(variable);
        all->variables.push_back(own == found.end() ? source.definition(variable) : own->second.variable);
        all->variables.back().constant = source.variables()[variable].constant;
        all->converters.push_back(own == found.end() ? nullptr : own->second.convert);
    }
    return all;
}

}  // namespace

void recode(Sources& sources, const FindRecoding& find) {
    using Key = std::vector<std::pair<const Variable*, bool>>;
    std::map<Key, std::shared_ptr<const Recodings>> known;
    // `find` may look at any source, so none is replaced before all are known.
    std::vector<std::shared_ptr<const Recodings>> all;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Source& source = *sources[i];
        if (i > 0 && &source.variables() == &sources[i - 1]->variables()) {
            all.push_back(all.back());
            continue;
        }
        Key key;
        for (std::size_t variable = 0; variable < source.variables().size(); ++variable) {
            key.emplace_back(&source.definition(variable), source.variables()[variable].constant);
        }
        const auto [entry, is_new] = known.try_emplace(std::move(key));
        entry->second = is_new ? find_recodings(source, find) : entry->second;
        all.push_back(entry->second);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (all[i]) {
            sources[i] = std::make_unique<RecodedSource>(std::move(sources[i]), all[i]);
        }
    }
}

void unpack(Sources& sources, bool keeps_invalid_floats) {
    std::map<std::string_view, std::vector<const Variable*>> definitions;
    for_each_definition(sources, [&](const Source& source, std::size_t variable) {
        definitions[bare_name(source.definition(variable).name)].push_back(&source.definition(variable));
    });
    std::map<std::string_view, UnpackedForm> forms;
    for (const auto& [name, all] : definitions) {
        if (std::optional<UnpackedForm> form = unpacked_form(all)) {
            form->keeps_invalid_floats = keeps_invalid_floats;
            forms.emplace(name, std::move(*form));
        }
    }
    if (!forms.empty()) {
        recode(sources, [&](const Source& source, std::size_t variable) {
            const auto form = forms.find(bare_name(source.definition(variable).name));
            return form == forms.end() ? std::nullopt
                                       : std::optional(unpacking(source.definition(variable), form->second));
        });
    }
}

}  // namespace muster::array
