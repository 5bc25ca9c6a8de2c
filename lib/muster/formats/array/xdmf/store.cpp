#include <muster/formats/array/xdmf/store.hpp>

#include <muster/base/bytes.hpp>
#include <muster/formats/array/hdf5/formats.hpp>
#include <muster/formats/array/hdf5/viewer_forms.hpp>
#include <muster/formats/array/xdmf/description.hpp>

namespace muster::formats::xdmf {
namespace {

// An encoded chunk is a list of blobs: the chunks of its own datasets, and then those of its copies.
class XdmfStore final : public gridded::Store {
public:
    XdmfStore(const Context& context, const gridded::Site& site) : site_(site) {
        if (site.output != nullptr) {
            values_.emplace(OutputFile::atomic(site.temporary + std::string(values_ending), Overwrite::no));
        }
        file_ = hdf5::format.create_store(context, values_ ? gridded::Site::of(*values_) : site);
    }

    [[nodiscard]] gridded::Rules rules() const override { return file_->rules(); }
    void expect(const array::Delivery& delivery) override { delivery_.emplace(delivery); }

    void define(const gridded::Plan& plan) override {
        plan_ = &plan;
        datasets_.emplace(*delivery_, plan, site_.name);
        scene_ = make_scene(*delivery_, plan, site_.name);
        places_.emplace(scene_, *datasets_);
        file_->define(datasets_->plan());
    }

    [[nodiscard]] Bytes settings() const override { return file_->settings(); }

    // Only the root has the datasets of places, which come last.
    void follow(const gridded::Plan& plan, ByteView settings) override {
        plan_ = &plan;
        file_->follow(datasets_.emplace(*delivery_, plan, site_.name).plan(), settings);
    }

    [[nodiscard]] ByteView padding(std::size_t array) const override {
        return file_->padding(datasets_->keeping(array).own);
    }

    [[nodiscard]] Bytes encode(std::size_t array, ByteView cells) const override {
        const Keeping& keeping = datasets_->keeping(array);
        Bytes blobs;
        const auto add = [&](std::size_t dataset, ByteView all, std::size_t parts) {
            for (std::size_t i = 0; i < parts; ++i) {
                put_blob(blobs, file_->encode(dataset, all.subspan(i * (all.size() / parts), all.size() / parts)));
            }
        };
        Bytes changed;
        if (!keeping.nan_for.empty()) {
            changed.append(cells);
            hdf5::exchange_with_nan(changed, keeping.nan_for);
        }
        add(keeping.own, changed.empty() ? cells : ByteView(changed),
            keeping.has_dataset_per_step ? steps_in_chunk(array) : 1);
        if (keeping.copy && keeping.decode) {
            changed.resize(cells.size() / plan_->arrays[array].type.size *
                           datasets_->plan().arrays[*keeping.copy].type.size);
            keeping.decode(cells, changed);
            cells = changed;
        }
        if (keeping.copy) {
            add(*keeping.copy, cells, steps_in_chunk(array));
        }
        return blobs;
    }

    void write(std::size_t array, const array::Box& box, ByteView encoded) override {
        const Keeping& keeping = datasets_->keeping(array);
        ByteReader blobs(encoded);
        const auto write_datasets = [&](std::size_t first, bool is_one_per_step) {
            if (!is_one_per_step) {
                file_->write(first, box, blobs.blob());
                return;
            }
            const array::Box layer{{box.origin.begin() + 1, box.origin.end()},
                                   {box.shape.begin() + 1, box.shape.end()}};
            // The rest of them are padding.
            for (std::int64_t index = box.origin[0]; index < box.end(0); ++index) {
                file_->write(first + index, layer, blobs.blob());
            }
        };
        write_datasets(keeping.own, keeping.has_dataset_per_step);
        if (keeping.copy) {
            write_datasets(*keeping.copy, !plan_->arrays[array].steps.empty());
        }
    }

    void finish() override {
        places_->write(*delivery_, datasets_->plan(), *file_);
        file_->finish();
        values_->commit();
        OutputFile xml = OutputFile::atomic(site_.temporary, Overwrite::no);
        write_description({.selection = delivery_->selection,
                           .plan = *plan_,
                           .scene = scene_,
                           .datasets = *datasets_,
                           .places = *places_,
                           .file_name = gridded::leaf_of(site_.name) + std::string(values_ending)},
                          xml);
        xml.commit();
    }

private:
    [[nodiscard]] std::size_t steps_in_chunk(std::size_t array) const {
        const gridded::Array& own = plan_->arrays[array];
        return own.steps.empty() ? 1 : own.chunk.front();
    }

    gridded::Site site_;
    std::optional<array::Delivery> delivery_;
    const gridded::Plan* plan_ = nullptr;
    std::optional<Datasets> datasets_;
    Scene scene_;
    std::optional<Places> places_;
    /// Both files get their names in the output's temporary folder, whose commit moves them together.
    std::optional<OutputFile> values_;
    std::unique_ptr<gridded::Store> file_;
};

}  // namespace

std::unique_ptr<gridded::Store> create_store(const Context& context, const gridded::Site& site) {
    return std::make_unique<XdmfStore>(context, site);
}

}  // namespace muster::formats::xdmf
