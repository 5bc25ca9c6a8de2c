#pragma once

#include <muster/formats/trace/survey.hpp>

namespace muster::formats::chrome {

[[nodiscard]] bool recognise(ByteView head);
void open(const TraceSurvey& survey);

}  // namespace muster::formats::chrome
