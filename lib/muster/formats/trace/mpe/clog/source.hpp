#pragma once

#include <muster/formats/trace/survey.hpp>

namespace muster::formats::clog {

[[nodiscard]] bool recognise(ByteView head);
void open(const TraceSurvey& survey);

}  // namespace muster::formats::clog
