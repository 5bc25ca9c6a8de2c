#pragma once

#include <muster/formats/trace/survey.hpp>

namespace muster::formats::chrome {

[[nodiscard]] bool recognise(ByteView head);
[[nodiscard]] bool recognise_past_head(InputFile& file, ByteView head);
void open(const TraceSurvey& survey);

}  // namespace muster::formats::chrome
