#include <muster/base/fail.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/time.hpp>

namespace muster::formats {

std::string kept_text(const trace::Extent& kept) {
    return kept.events == 0 ? "no events were kept"
                            : fmt::format("kept {} event{}, up to time {}", kept.events, kept.events == 1 ? "" : "s",
                                          trace::seconds_text(kept.last));
}

void TraceSurvey::for_each_file(const std::function<Commit(const InputPointer&)>& survey) const {
    std::size_t next = 0;
    run_pipeline(context, std::min<std::size_t>(files.size(), 8 * thread_count(context)), [&]() -> Task {
        if (next == files.size()) {
            return nullptr;
        }
        context.progress(next, files.size());
        return [&, &file = files[next++]]() -> Commit {
            try {
                return survey(file);
            } catch (const Error& error) {
                context.salvage_or_throw(error, "left out");
                return nullptr;
            }
        };
    });
}

}  // namespace muster::formats
