// Opening a reader, and making a step ready.

#include <muster/bindings/c/boundary.hpp>
#include <muster/bindings/c/handles.hpp>
#include <muster/formats/array/placing/placing.hpp>

#include <cmath>

using namespace muster;
using namespace muster::bindings;

namespace {

static_assert(MUSTER_READY + static_cast<int>(array::StepStatus::writer_lost) == MUSTER_WRITER_LOST);

array::StepReader& running(muster_reader* reader) {
    if (!need(reader, "reader").steps) {
        fail(Fault::usage, "this reader has finished files, so muster_seek_step chooses its step");
    }
    return *reader->steps;
}

muster_reader::Finished& finished(muster_reader* reader) {
    if (!need(reader, "reader").finished) {
        fail(Fault::usage, "this reader follows a running job, so muster_wait gives its steps");
    }
    return *reader->finished;
}

formats::Placing placing_of(const muster_array_options& given) {
    formats::Placing placing{.name = optional_text(given.name),
                             .skip = given.skip,
                             .manifest = optional_text(given.manifest),
                             .skip_records = given.skip_records,
                             .offset_attribute = optional_text(given.offset_attr),
                             .shape_attribute = optional_text(given.shape_attr)};
    if (given.dtype != nullptr) {
        placing.type = array::parse_type(given.dtype, "dtype");
    }
    if (given.shape != nullptr) {
        placing.shape = formats::parse_coords(given.shape, "shape");
    }
    if (given.order != nullptr) {
        placing.order = formats::parse_order(given.order, "order");
    }
    if (given.ghost != nullptr) {
        placing.ghost = formats::parse_coords(given.ghost, "ghost");
    }
    if (given.grid != nullptr) {
        placing.grid = formats::parse_coords(given.grid, "grid", 1);
    }
    if (given.grid_order != nullptr) {
        placing.grid_order = formats::parse_order(given.grid_order, "grid_order");
    }
    if (given.records != nullptr) {
        placing.records = formats::parse_records(given.records);
    }
    return placing;
}

formats::ArrayInputOptions input_options(const muster_array_options& given) {
    formats::ArrayInputOptions options{.from = optional_text(given.from), .placing = placing_of(given)};
    options.join.partial = given.partial != 0;
    options.join.concat = given.concat != 0;
    options.join.step_pattern = optional_text(given.step_from);
    if (given.fill != nullptr) {
        options.join.fills.emplace_back(given.fill);
    }
    if (given.expect > 0) {
        options.join.expected_ranks = given.expect;
    }
    return options;
}

}  // namespace

muster_status muster_arrays_open(muster_reader** reader, const char* const* paths, size_t count,
                                 const muster_array_options* options) {
    return guard([&] {
        muster_reader*& place = cleared(reader);
        const muster_array_options given = or_defaults(options);
        // A manifest names the files by itself.
        array::Reader opened(
            count == 0 && given.manifest != nullptr ? std::vector<std::string>() : need_paths(paths, count),
            context_of(given.threads, given.memory), input_options(given));
        std::vector<array::Step> steps = opened.steps();
        const array::Step first = steps.empty() ? array::no_step : steps.front();
        place = new muster_reader{.finished = muster_reader::Finished{std::move(opened), std::move(steps), first}};
    });
}

muster_status muster_steps(muster_reader* reader, const int64_t** steps, size_t* count) {
    return guard([&] {
        need(steps, "place for the steps") = finished(reader).steps.data();
        need(count, "place for the count") = finished(reader).steps.size();
    });
}

muster_status muster_seek_step(muster_reader* reader, int64_t step) {
    return guard([&] {
        if (!std::ranges::binary_search(finished(reader).steps, step)) {
            fail(Fault::usage, "there is no step {}", step);
        }
        reader->lent = {};
        finished(reader).step = step;
    });
}

muster_status muster_reader_open(muster_reader** reader, const char* const* paths, size_t count) {
    return guard([&] {
        muster_reader*& place = cleared(reader);
        place = new muster_reader{.steps = array::StepReader(need_paths(paths, count))};
    });
}

muster_status muster_wait(muster_reader* reader, double seconds, muster_answer* answer) {
    return guard([&] {
        need(answer, "place for the answer") = {};
        if (std::isnan(seconds) || (seconds < 0 && seconds != MUSTER_WHILE_ALIVE)) {
            fail(Fault::usage, "cannot wait for {} seconds", seconds);
        }
        array::StepReader& steps = running(reader);
        reader->lent = {};
        const Timeout timeout = seconds < 0 ? Timeout() : Seconds(seconds);
        *answer = static_cast<muster_answer>(MUSTER_READY + static_cast<int>(steps.wait(timeout)));
    });
}

muster_status muster_holdup(muster_reader* reader, const char** text) {
    return guard([&] {
        const array::StepReader& steps = running(reader);
        reader->holdup = steps.holdup();
        need(text, "place for the text") = reader->holdup.c_str();
    });
}

muster_status muster_release(muster_reader* reader) {
    return guard([&] {
        running(reader).release();
        reader->lent = {};
    });
}

muster_status muster_reader_close(muster_reader** reader) {
    return guard([&] { take(reader, "reader"); });
}
