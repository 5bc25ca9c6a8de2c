#pragma once

#include <muster/formats/trace/survey.hpp>

namespace muster::formats::rlog {

[[nodiscard]] bool recognise(ByteView head);
void open(const TraceSurvey& survey);

/// The same for IRLOG.
[[nodiscard]] bool recognise_per_rank(ByteView head);
void open_per_rank(const TraceSurvey& survey);

}  // namespace muster::formats::rlog
