#pragma once

#include <muster/formats/trace/chrome/read/placement.hpp>
#include <muster/trace/source.hpp>

namespace muster::formats::chrome {

/// One file, from its survey on.
struct SurveyedFile {
    const Context* context;
    std::string name;
    Profile profile;
    Layout layout;
    /// What merging its runs takes.
    std::size_t memory = 0;
    Placement placement;
};

[[nodiscard]] trace::Part make_part(std::shared_ptr<const SurveyedFile> survey);

}  // namespace muster::formats::chrome
