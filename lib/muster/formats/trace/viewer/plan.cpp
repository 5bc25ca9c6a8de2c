#include <muster/formats/trace/viewer/plan.hpp>

#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>

namespace muster::formats::viewer {
namespace {

constexpr std::uint8_t bit_for(trace::Kind kind) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(kind));
}

}  // namespace

Plan::Plan(const Context& context, const trace::Definitions& definitions, Flows flows)
    : context_(&context),
      definitions_(&definitions),
      store_(context),
      arrows_(context, definitions, flows == Flows::as_tips),
      tracks_(context, definitions, arrows_),
      turns_(context),
      kinds_of_names_(definitions.names.size()),
      names_a_state_(definitions.names.size()) {}

Commit Plan::prepare(const trace::SlicePointer& slice) {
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
            add((*parts)[at], (*kept)[at]);
        }
    };
}

void Plan::add(const trace::Slice& slice, Kept kept) {
    const trace::Extent extent{.events = slice.events.size(), .first = slice.first_time(), .last = slice.last_time()};
    kept.notes = store_.keep(tracks_.add(slice, Tag{kept_.size()} << 32U));
    kept_.push_back(kept);
    arrows_.end_block(extent.first, extent.last);
    extent_.include(extent);
    for (const trace::Event& event : slice.events) {
        kinds_of_names_[event.name] |= bit_for(event.kind());
    }
}

// Texts decide, since the categories may differ.
void Plan::find_names_of_states() {
    using enum trace::Kind;
    std::multimap<std::string_view, trace::NameId> others;
    for (trace::NameId id = 1; id < kinds_of_names_.size(); ++id) {
        if ((kinds_of_names_[id] & (bit_for(send) | bit_for(recv) | bit_for(collective))) != 0) {
            others.emplace(definitions_->names[id].text, id);
        }
    }
    for (trace::NameId id = 1; id < kinds_of_names_.size(); ++id) {
        if ((kinds_of_names_[id] & bit_for(enter)) != 0) {
            auto [other, end] = others.equal_range(definitions_->names[id].text);
            for (; other != end; other = others.erase(other)) {
                names_a_state_[other->second] = true;
            }
        }
    }
}

void Plan::finish() {
    tracks_.finish();
    arrows_.settle(turns_);
    turns_.settle();
    find_names_of_states();
}

std::shared_ptr<const Sheet> Plan::next() {
    if (given_ == kept_.size()) {
        return nullptr;
    }
    context_->progress(given_, kept_.size());
    const Kept& kept = kept_[given_];
    Bytes storage;
    auto sheet = std::make_shared<Sheet>();
    sheet->first_tag = Tag{given_++} << 32U;
    sheet->slice = trace::decode_block(store_.fetch(kept.events, storage), kept.base, {});
    tracks_.fill(*sheet, store_.fetch(kept.notes, storage));
    for (const trace::Run& run : sheet->slice->runs) {
        Wait& wait = waits_[run.location];
        for (std::uint32_t at = run.begin; at < run.end; ++at) {
            const trace::Time time = sheet->slice->events[at].time;
            wait = {.time = time,
                    .turn = std::max(turns_.take(sheet->first_tag + at), wait.time == time ? wait.turn : 0)};
            sheet->cues[at].turn = wait.turn;
        }
    }
    return sheet;
}

}  // namespace muster::formats::viewer
