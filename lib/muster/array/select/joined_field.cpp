#include <muster/array/select/joined_field.hpp>

#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

Survey begin_survey(const Choice& choice, Step step, const Coords& shape) {
    Survey survey{.step = step, .type = choice.variable.type, .shape = shape, .window = Box::whole(shape)};
    survey.type.size =
        std::max({survey.type.size, choice.variable.fill.size(), choice.filler ? choice.filler->size() : 0});
    return survey;
}

void add_piece(Survey& survey, const Holding& holding, Chunk chunk) {
    survey.type.size = std::max(survey.type.size, chunk.element_size);
    if (survey.type.kind == Kind::string && !fits(survey.shape, survey.type.size)) {
        fail(Fault::limit, "{}: {} strings of {} bytes are past the limit of an array's size", holding.source->name(),
             to_text(survey.shape), survey.type.size);
    }
    survey.pieces.push_back({holding, std::move(chunk)});
}

void check_shape(const Choice& choice, const Survey& survey, const Source& first, const Coords& shape,
                 const Source& source) {
    if (shape != survey.shape) {
        fail(Fault::conflict, "{}: {} has the shape {} here, but {} in {}", source.name(),
             describe(choice.variable, survey.step), to_text(shape), to_text(survey.shape), first.name());
    }
}

void narrow_to_windows(Survey& survey, std::vector<Box> windows) {
    const Box whole = Box::whole(survey.shape);
    survey.window = windows.front();
    std::erase_if(windows, [](const Box& window) { return window.empty(); });
    for (const Box& window : windows) {
        survey.window = survey.window.empty() ? window : hull(survey.window, window);
    }
    const Partition partition(whole, std::move(windows));
    survey.stated_holes.insert(survey.stated_holes.end(), partition.holes().begin(), partition.holes().end());
}

Survey survey_global(const Choice& choice, Step step, const std::vector<Holding>& holdings) {
    std::optional<Survey> survey;
    std::vector<Box> windows;
    for (const Holding& holding : holdings) {
        Field field = holding.source->field(holding.variable, holding.step);
        if (!survey) {
            survey = begin_survey(choice, step, field.shape);
            survey->pieces.reserve(holdings.size());
        }
        check_shape(choice, *survey, *holdings.front().source, field.shape, *holding.source);
        if (field.window.shape != field.shape) {
            windows.push_back(std::move(field.window));
        }
        std::ranges::move(field.holes, std::back_inserter(survey->stated_holes));
        for (Chunk& chunk : field.chunks) {
            if (chunk.is_made_up && choice.only_real_values && choice.variable.fill.empty()) {
                survey->stated_holes.push_back(std::move(chunk.box));
            } else {
                add_piece(*survey, holding, std::move(chunk));
            }
        }
    }
    if (windows.size() == holdings.size()) {
        narrow_to_windows(*survey, std::move(windows));
    }
    return std::move(*survey);
}

// A rank's first block in one file is the same as its first block in another, and so on.
std::vector<Survey> survey_local(const Choice& choice, Step step, const std::vector<Holding>& holdings) {
    std::map<std::pair<std::int64_t, std::size_t>, Survey> blocks;
    for (const Holding& holding : holdings) {
        std::map<std::int64_t, std::size_t> seen;
        for (Chunk& chunk : holding.source->field(holding.variable, holding.step).chunks) {
            Survey& block = blocks[{chunk.writer, seen[chunk.writer]++}];
            if (block.pieces.empty()) {
                block = begin_survey(choice, step, chunk.box.shape);
                block.writer = chunk.writer;
            } else {
                check_shape(choice, block, block.pieces.front().source(), chunk.box.shape, *holding.source);
            }
            if (!chunk.box.lies_in(block.shape)) {
                fail(Fault::damaged, "{}: a block of {} does not start at 0", holding.source->name(),
                     describe(choice.variable, step));
            }
            add_piece(block, holding, std::move(chunk));
        }
    }
    std::vector<Survey> surveys;
    surveys.reserve(blocks.size());
    for (auto& [key, block] : blocks) {
        surveys.push_back(std::move(block));
    }
    return surveys;
}

bool ranks_differ(const Survey& scalar) {
    if (scalar.pieces.size() < 2 ||
        std::ranges::any_of(scalar.pieces, [](const Piece& piece) { return piece.chunk.writer == no_rank; })) {
        return false;
    }
    const Box cell;
    const auto value_of = [&](const Piece& piece) {
        Bytes value;
        piece.source().read(piece.address(), View::in(value, scalar.type.size, cell), {.wanted = &cell});
        return value;
    };
    const Piece& first = scalar.pieces.front();
    const Bytes first_value = value_of(first);
    return std::ranges::any_of(scalar.pieces, [&](const Piece& piece) {
        return piece.chunk.writer != first.chunk.writer && value_of(piece) != first_value;
    });
}

}  // namespace

std::vector<Survey> survey(const Dataset& dataset, const Choice& choice, Step step) {
    const std::vector<Holding> holdings = dataset.holdings(choice.number, step);
    if (choice.variable.local) {
        return survey_local(choice, step, holdings);
    }
    std::vector<Survey> surveys;
    if (!holdings.empty()) {
        surveys.push_back(survey_global(choice, step, holdings));
    }
    return surveys;
}

bool is_scalar_that_differs(const Dataset& dataset, const Choice& choice) {
    return choice.variable.axes == 0 && !choice.variable.local && std::ranges::any_of(choice.steps, [&](Step step) {
               return ranks_differ(survey(dataset, choice, step).front());
           });
}

}  // namespace muster::array
