#include <muster/array/text/coordinate_columns.hpp>

#include <muster/array/element_text.hpp>

namespace muster::array {

CoordinateColumns::CoordinateColumns(const Dataset& dataset, const std::vector<Choice>& choices, bool with_dates,
                                     std::vector<Column>& columns) {
    std::map<std::size_t, std::size_t> places;
    for (const Choice& choice : choices) {
        std::map<std::size_t, CoordinateReader>& readers = readers_.emplace_back();
        for (const Coordinate& coordinate : coordinates_of(dataset, choice.number)) {
            const auto [place, is_new] = places.try_emplace(coordinate.number, places.size());
            if (std::string name(bare_name(dataset.variables()[coordinate.number].name)); is_new) {
                name += name == "value" || std::ranges::count(columns, name, &Column::name) > 0 ? "_coord" : "";
                const std::optional<TimeUnits> units = TimeUnits::of(dataset.variables()[coordinate.number]);
                dates_.push_back(with_dates && units && units->epoch().calendar ? units : std::nullopt);
                columns.push_back(dates_.back() ? Column{.name = std::move(name)} : Column::of_floats(std::move(name)));
            }
            readers.try_emplace(place->second, dataset, coordinate);
        }
    }
    if (places.empty()) {
        dataset.context().note("--coords: there is no variable 'time', and none is named after an axis");
    }
}

CoordinateColumns::Values CoordinateColumns::read(std::size_t choice, const Assembly& assembly, const Box& box) {
    Values values(dates_.size());
    if (!values.empty()) {
        for (auto& [place, reader] : readers_[choice]) {
            values[place] = reader.read(assembly, box);
        }
    }
    return values;
}

void CoordinateColumns::add_cell(Rows& rows, std::size_t place, const Values& values, const Coords& index) const {
    const auto& own = values[place];
    const ByteView element = own ? ByteView(own->view.at(index), own->type.size) : ByteView();
    if (own && !dates_[place]) {
        write_element(rows, own->type, element);
    } else if (const std::optional<Instant> instant = own ? dates_[place]->instant_of(element) : std::nullopt) {
        rows.text(dates_[place]->text(*instant));
    } else {
        rows.empty();
    }
}

}  // namespace muster::array
