#include <muster/formats/array/xdmf/scene.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/base/fail.hpp>

#include <cmath>

namespace muster::formats::xdmf {
namespace {

class SceneMaker {
public:
    SceneMaker(const array::Delivery& delivery, const gridded::Plan& plan)
        : delivery_(&delivery), choices_(&delivery.selection.choices), plan_(&plan), finder_(delivery, plan) {}

    Scene run(const std::string& output) {
        find_helpers();
        for_each_field([&](const Field& field) { add(field); });
        if (scene_.grids.empty()) {
            throw Error(Fault::usage, output + ": no variable has real numbers on 2 or 3 axes, as XDMF's grids need",
                        "an index drops an axis, as in -v 'T[0, ...]'; .h5 holds any shape");
        }
        finder_.check_options();
        const Frame constants = frames_[array::no_step];
        if (frames_.size() > 1) {
            frames_.erase(array::no_step);
            set_times();
        }
        for (auto& [step, frame] : frames_) {
            for (const auto& [grid, fields] : constants.fields) {
                std::vector<Field>& all = frame.fields[grid];
                all.insert(all.end(), fields.begin(), step == array::no_step ? fields.begin() : fields.end());
            }
            scene_.frames.push_back(std::move(frame));
        }
        note_unseen(output);
        return std::move(scene_);
    }

private:
    void for_each_field(const std::function<void(const Field&)>& use) const {
        for (std::size_t choice = 0; choice < choices_->size(); ++choice) {
            for (std::size_t i = 0; i < plan_->slots[choice].size() && !helpers_.contains(choice); ++i) {
                if (can_be_shown(plan_->arrays[plan_->slots[choice][i].array])) {
                    use({choice, i});
                }
            }
        }
    }

    // Bounds and coordinates may have two axes too, and would each get a grid that means nothing.
    void find_helpers() {
        for (const gridded::Array& array : plan_->arrays) {
            for (const std::string_view attribute : {"bounds", "climatology"}) {
                if (const auto bounds =
                        finder_.choice_near(array, array::text_attribute(array.attributes, attribute))) {
                    helpers_.insert(*bounds);
                }
            }
        }
        std::set<std::size_t> coordinates;
        for_each_field([&](const Field& field) {
            const Grid grid = finder_.grid_of(field);
            if (grid.curved) {
                coordinates.insert({grid.curved->first.choice, grid.curved->second.choice});
            }
            for (const Ruler& axis : grid.axes) {
                if (axis.coordinate) {
                    coordinates.insert(axis.coordinate->choice);
                }
            }
        });
        helpers_.merge(coordinates);
    }

    void add(const Field& field) {
        const auto [known, is_new] = numbers_.try_emplace(finder_.grid_of(field), scene_.grids.size());
        if (is_new) {
            scene_.grids.push_back(known->first);
        }
        frames_[(*choices_)[field.choice].steps[field.position]].fields[known->second].push_back(field);
        shown_.insert(field.choice);
    }

    // Empty unless it has one for each frame, and they rise.
    [[nodiscard]] std::vector<double> times_in(std::size_t choice) const {
        // ParaView takes times that are closer than this for one.
        constexpr double least_distance = 2 * std::numeric_limits<double>::epsilon();
        const array::Choice& time = (*choices_)[choice];
        std::vector<double> times;
        for (const auto& [step, frame] : frames_) {
            const auto found = std::ranges::lower_bound(time.steps, step);
            if (found == time.steps.end() || *found != step || time.variable.local ||
                !is_real_number(time.variable.type)) {
                return {};
            }
            const double own =
                numbers_of(*delivery_, {choice, static_cast<std::size_t>(found - time.steps.begin())})[0];
            if (!std::isfinite(own) || (!times.empty() && own - times.back() <= least_distance)) {
                return {};
            }
            times.push_back(own);
        }
        return times;
    }

    void set_times() {
        std::set<std::size_t> clocks;
        for (const std::size_t choice : shown_) {
            const std::optional<std::size_t> number =
                time_coordinate_of(delivery_->dataset, (*choices_)[choice].number);
            const auto time = number ? std::ranges::find(*choices_, *number, &array::Choice::number) : choices_->end();
            if (time != choices_->end()) {
                clocks.insert(time - choices_->begin());
            }
        }
        const std::vector<double> times = clocks.size() == 1 ? times_in(*clocks.begin()) : std::vector<double>();
        if (times.empty() && !clocks.empty()) {
            delivery_->dataset.context().note(
                fmt::format("viewers get the steps' numbers as times, since '{}' does not give each step one time, "
                            "later than the last",
                            (*choices_)[*clocks.begin()].variable.name));
        }
        for (std::size_t i = 0; auto& [step, frame] : frames_) {
            frame.time = times.empty() ? static_cast<double>(step) : times[i++];
        }
        helpers_.merge(clocks);
    }

    void note_unseen(const std::string& output) const {
        std::vector<std::string_view> names;
        for (std::size_t i = 0; i < choices_->size(); ++i) {
            if (!plan_->slots[i].empty() && !shown_.contains(i) && !helpers_.contains(i)) {
                names.push_back((*choices_)[i].variable.name);
            }
        }
        if (!names.empty()) {
            delivery_->dataset.context().note(
                fmt::format("{}: viewers see only real numbers on 2 or 3 axes; the HDF5 file also has '{}'{}", output,
                            names.front(), names.size() > 1 ? fmt::format(", and {} more", names.size() - 1) : ""));
        }
    }

    const array::Delivery* delivery_;
    const std::vector<array::Choice>* choices_;
    const gridded::Plan* plan_;
    GridFinder finder_;
    /// These two are of choices. Helpers say where or when the cells of others are.
    std::set<std::size_t> helpers_;
    std::set<std::size_t> shown_;
    std::map<Grid, std::size_t> numbers_;
    std::map<array::Step, Frame> frames_;
    Scene scene_;
};

}  // namespace

bool can_be_shown(const gridded::Array& array) {
    const std::span<const gridded::Axis> axes = array.own_axes();
    return is_real_number(array.type) && !array.is_joined && axes.size() <= 3 && array::volume(array.shape) > 0 &&
           std::ranges::count_if(axes, [](const gridded::Axis& axis) { return axis.length > 1; }) >= 2;
}

Scene make_scene(const array::Delivery& delivery, const gridded::Plan& plan, const std::string& output) {
    return SceneMaker(delivery, plan).run(output);
}

}  // namespace muster::formats::xdmf
