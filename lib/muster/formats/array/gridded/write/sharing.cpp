#include <muster/formats/array/gridded/write/sharing.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/write/slots.hpp>

namespace muster::formats::gridded {
namespace {

using array::Box;

// Of what decides where chunks go and how they are read again. The attributes say how values are packed or rounded.
std::uint64_t digest_of(const Plan& plan, int level) {
    Digest digest;
    digest.add(as_bytes(std::to_string(level)));
    for (const Array& array : plan.arrays) {
        digest.add(as_bytes(fmt::format("/{} {} {} {} ", array.path, array.type.name(), array::to_text(array.shape),
                                        array::to_text(array.chunk))));
        digest.add(array.fill);
        for (const array::Attribute& attribute : array.attributes) {
            digest.add(as_bytes(attribute.name));
            digest.add(attribute.elements);
        }
    }
    return digest.value();
}

}  // namespace

void Sharing::define(const array::Delivery& delivery, const Plan& plan) {
    const Context& context = delivery.dataset.context();
    const bool shares_folder = relay_->shares_folder();
    const std::uint64_t digest = digest_of(plan, context.level);
    Bytes definition;
    if (is_root()) {
        store_->define(plan);
        put(definition, digest);
        put_blob(definition, store_->settings());
    }
    definition = relay_->begin(std::move(definition));
    ByteReader reader(definition);
    if (reader.get<std::uint64_t>() != digest) {
        throw Error(Fault::conflict, "its inputs or options differ from those of process 0",
                    "all processes need the same, and the inputs must not change meanwhile");
    }
    if (!is_root()) {
        store_->follow(plan, reader.blob());
    }
    std::vector<array::Coords> shards = store_->shards();
    if (!shards.empty() && !shares_folder) {
        context.note("the output's folder is not one that all processes share, so process 0 writes all shards");
        shards.clear();
    }
    plan_ = &plan;
    padded_ = padded_arrays(plan);
    steps_left_ = delivery.selection.steps;
    last_encoders_.assign(relay_->processes(), -1);
    // A process can then do its next turn while its last one waits for the writer.
    division_.emplace(plan, std::move(shards), relay_->processes(), relay_->window() / 2);
}

bool Sharing::takes(const array::Work& work) {
    if (work.field == nullptr) {
        return takes_next_chore();
    }
    const array::Assembly& assembly = work.field->assembly;
    // Tasks are planned long before the steps end, and all processes must deal in one order.
    if (assembly.joined().step != array::no_step) {
        deal_fills(assembly.joined().step - 1);
    }
    bool is_taken = false;
    if (const Slot* slot = slot_of(*plan_, *work.field)) {
        const array::View task{.box = *work.box, .strides = array::Coords(work.box->axes())};
        is_taken = deal(slot->array, in_array(*plan_, *work.field, *slot, task).box,
                        work.box->origin == assembly.region().window().origin);
    } else {
        is_taken = takes_next_chore();
    }
    ++offered_;
    return is_taken;
}

void Sharing::passed(std::uint64_t /*bytes*/) {
    receive(++passed_);
    relay_->attend();
}

bool Sharing::deal(std::size_t number, const Box& cells, bool begins_field) {
    const int self = relay_->process();
    bool has_part = false;
    division_->deal(number, cells, begins_field, [&](const Portion& portion, bool is_new, bool is_complete) {
        has_part = has_part || portion.encoder == self;
        if (is_new && portion.encoder == self) {
            const std::scoped_lock lock(mutex_);
            own_.emplace(division_->key_of(number, portion.box), portion.box);
        }
        if (!is_complete) {
            return;
        }
        const bool goes_on = std::exchange(last_encoders_[portion.writer], portion.encoder) == portion.encoder;
        if (portion.encoder == self || portion.writer == self) {
            due_.push_back({.portion = portion,
                            .task = offered_,
                            .goes_on = goes_on,
                            .chunks_left = array::cell_count(portion.box.shape, plan_->arrays[number].chunk)});
        }
    });
    return has_part;
}

void Sharing::deal_fills(array::Step step) {
    for (; !steps_left_.empty() && steps_left_.front() <= step; steps_left_ = steps_left_.subspan(1)) {
        for (const std::size_t number : padded_) {
            if (const std::optional<Box> layer = missing_layer(plan_->arrays[number], steps_left_.front())) {
                deal(number, *layer);
            }
        }
    }
}

void Sharing::for_each_own(std::size_t number, const Box& unit, const std::function<void(const Box&)>& visit) {
    division_->for_each_part(number, unit, [&](const Box& part) {
        std::unique_lock lock(mutex_);
        const auto [first, end] = own_.equal_range(division_->key_of(number, part));
        if (std::any_of(first, end, [&](const auto& entry) { return entry.second.contains(part); })) {
            lock.unlock();
            visit(part);
        }
    });
}

void Sharing::write(std::size_t number, const Box& box, ByteView encoded) {
    receive();
    if (due_.empty() || due_.front().portion.array != number || !due_.front().portion.box.contains(box)) {
        fail(Fault::conflict, "the chunk {} of '{}' has come out of turn", to_text(box), plan_->arrays[number].path);
    }
    const int writer = due_.front().portion.writer;
    bool has_sequel = --due_.front().chunks_left > 0;
    if (!has_sequel) {
        forget(due_.front().portion);
        due_.pop_front();
        has_sequel = !due_.empty() && due_.front().portion.writer == writer && due_.front().goes_on;
    }
    if (writer == relay_->process()) {
        store_->write(number, box, encoded);
    } else {
        relay_->send(writer, label_of(number, box), encoded, has_sequel);
    }
}

bool Sharing::gather(std::vector<std::int64_t>& cells) {
    receive();
    Bytes own;
    if (!is_root()) {
        std::ranges::for_each(cells, [&](std::int64_t count) { put_signed(own, count); });
        put_blob(own, store_->hand_over());
    }
    relay_->end(std::move(own), [&](ByteView bytes) {
        ByteReader reader(bytes);
        std::ranges::for_each(cells, [&](std::int64_t& count) { count += reader.signed_varint(); });
        store_->take_over(reader.blob());
    });
    return is_root();
}

std::uint64_t Sharing::label_of(std::size_t number, const Box& chunk) const {
    const Array& array = plan_->arrays[number];
    return array::cell_position(Box::whole(array.shape), array.chunk, chunk.origin) * plan_->arrays.size() + number;
}

void Sharing::receive(std::uint64_t tasks) {
    while (!due_.empty() && due_.front().task < tasks && due_.front().portion.encoder != relay_->process()) {
        const Portion& portion = due_.front().portion;
        array::for_each_cell(portion.box, plan_->arrays[portion.array].chunk, portion.box,
                             [&](const Box& chunk, std::int64_t /*position*/) {
                                 store_->write(portion.array, chunk,
                                               relay_->receive(portion.encoder, label_of(portion.array, chunk)));
                             });
        due_.pop_front();
    }
}

// Portions of one key are done in the order in which they were dealt.
void Sharing::forget(const Portion& portion) {
    const std::scoped_lock lock(mutex_);
    own_.erase(own_.lower_bound(division_->key_of(portion.array, portion.box)));
}

}  // namespace muster::formats::gridded
