#pragma once

#include <muster/formats/trace/otf2/module/write/draft.hpp>
#include <muster/formats/trace/otf2/module/write/record_forms.hpp>

namespace muster::formats::otf2 {

/// Finds the record that an event was read from, and the definitions that it referred to. It takes attributes for a
/// record's fields only where the reader will give the same ones back.
class Restorer {
public:
    explicit Restorer(Draft& draft);

    /// For any event but a counter of a `MetricGroup`: sets the record's form and values, or the region of a state.
    /// Returns how many of the attributes have become fields.
    [[nodiscard]] std::size_t restore(Track& track, Record& record, ByteView attributes);

    /// Adds a counter to the track's group, if it is the next member there; or starts an empty group with it.
    [[nodiscard]] bool gather(Track& track, trace::Location location, const Record& counter, ByteView attributes);
    [[nodiscard]] static bool is_full(const MetricGroup& group);
    /// Makes one record of a full group. False if a value has no place in it.
    [[nodiscard]] static bool restore(const MetricGroup& group, Record& record);

private:
    class Front;

    [[nodiscard]] std::optional<Originals::Entry> referred(const Track& track, Space space,
                                                           const std::string_view* label);
    [[nodiscard]] OTF2_RegionRef region_of(const Track& track, trace::NameId name);
    [[nodiscard]] std::optional<Originals::Entry> entered_by(const Track& track, trace::NameId name,
                                                             const Front& front);
    void restore_state(Track& track, Record& record, Front& front);
    [[nodiscard]] bool fill_slots(const Track& track, Record& record, Front& front,
                                  std::span<const RecordForm::Slot> slots);
    [[nodiscard]] bool restore_instant(const Track& track, Record& record, Front& front);
    [[nodiscard]] bool restore_parameter(const Track& track, Record& record, Front& front);
    [[nodiscard]] bool is_named(trace::NameId name, std::string_view text) const;

    Draft& draft_;
    /// By name: the form of such an instant.
    std::vector<std::uint8_t> forms_;
    std::map<const Originals::View*, std::unordered_map<trace::NameId, OTF2_RegionRef>> regions_;
};

}  // namespace muster::formats::otf2
