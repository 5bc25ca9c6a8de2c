#pragma once

#include <muster/formats/trace/survey.hpp>

namespace muster::formats::mpe {

/// For formats in which each file stands alone: adds the part that `survey_file` makes of each.
inline void add_each_file(const TraceSurvey& survey,
                          const std::function<trace::Part(const InputPointer&)>& survey_file) {
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        file->spool(survey.context.tmpdir);
        const auto held = file->hold();
        return [&survey, part = std::make_shared<trace::Part>(survey_file(file))] { survey.add(std::move(*part)); };
    });
}

}  // namespace muster::formats::mpe
