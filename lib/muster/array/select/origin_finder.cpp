#include <muster/array/select/origin_finder.hpp>

#include <numeric>

namespace muster::array {
namespace {

std::int64_t rank_of(const Contribution& contribution) {
    const std::int64_t writer = contribution.chunk->writer;
    return writer != no_rank ? writer : contribution.source().contents().identity.rank;
}

// Those whose values count come first, as `Assembly::read` has it.
void sort_by_precedence(const Assembly& assembly, std::vector<std::size_t>& contributions) {
    if (assembly.partition().has_overlaps()) {
        if (assembly.dataset().join().options().overlap == Overlap::last) {
            std::ranges::reverse(contributions);
        }
        std::ranges::stable_partition(
            contributions, [&](std::size_t i) { return !assembly.joined().contributions[i].chunk->is_made_up; });
    }
}

bool has_one_writer(const Origins& origins) {
    for (std::size_t i = 1; i < origins.size(); ++i) {
        if (origins.rank(i) != origins.rank(0) || origins.file(i) != origins.file(0)) {
            return false;
        }
    }
    return origins.size() > 0;
}

}  // namespace

const Origins& OriginFinder::stored_origins(const Contribution& contribution) {
    constexpr std::size_t least_cost = 16;
    const std::pair key(&contribution.source(), contribution.chunk->origins);
    if (const auto found = recent_.find(key); found != recent_.end()) {
        return found->second;
    }
    Origins origins = contribution.source().origins(contribution.address());
    const std::size_t cost = std::max(origins.size(), least_cost);
    if (recent_boxes_ += cost; recent_boxes_ > Origins::most_boxes / 2) {
        recent_.clear();
        recent_boxes_ = cost;
    }
    return recent_[key] = std::move(origins);
}

void OriginFinder::visit_origins(const Assembly& assembly, const Contribution& contribution, const Box& part,
                                 const Visitor& visit) {
    const Source& source = contribution.source();
    if (contribution.chunk->is_made_up) {
        return visit(part, no_rank, "");
    }
    const Origins* const stored = contribution.chunk->origins != 0 ? &stored_origins(contribution) : nullptr;
    if (stored == nullptr || stored->size() == 0) {
        return visit(part, rank_of(contribution), source.contents().is_staged ? std::string_view() : source.name());
    }
    const Region& region = assembly.region();
    Box own;
    for (const std::size_t i : stored->meeting(region.to_source(part))) {
        stored->get_box(i, own);
        const Box box = own.axes() == 0 ? part : intersection(region.to_output(own, contribution.is_past_seam), part);
        if (!box.empty()) {
            visit(box, stored->rank(i), stored->file(i).empty() ? source.name() : stored->file(i));
        }
    }
}

Origin OriginFinder::of_cell(const Assembly& assembly, const Coords& index) {
    const Box cell{.origin = index, .shape = Coords(index.size(), 1)};
    std::vector<std::size_t> holders = assembly.partition().meeting(cell);
    sort_by_precedence(assembly, holders);
    std::optional<Origin> first;
    if (!holders.empty()) {
        visit_origins(assembly, assembly.joined().contributions[holders.front()], cell,
                      [&](const Box& /*box*/, std::int64_t rank, std::string_view file) {
                          first = first.value_or(Origin{rank, std::string(file)});
                      });
    }
    return first.value_or(Origin());
}

Origins OriginFinder::of_all(const Assembly& assembly) {
    const std::vector<Contribution>& contributions = assembly.joined().contributions;
    const auto tells_nothing = [](const Contribution& one) {
        return one.chunk->origins == 0 && rank_of(one) == no_rank;
    };
    if (assembly.dataset().join().sources().size() == 1 && std::ranges::all_of(contributions, tells_nothing)) {
        return {};
    }
    std::vector<std::size_t> order(contributions.size());
    std::iota(order.begin(), order.end(), 0);
    sort_by_precedence(assembly, order);
    Origins all;
    bool has_room = true;
    const Visitor add = [&](const Box& box, std::int64_t rank, std::string_view file) {
        has_room = has_room && all.add(box, rank, file);
    };
    const std::vector<Box>& boxes = assembly.partition().boxes();
    for (std::size_t i = 0; has_room && i < order.size(); ++i) {
        // Often every rank writes all of a small variable.
        if (i == 0 || boxes[order[i]] != boxes[order[i - 1]]) {
            visit_origins(assembly, contributions[order[i]], boxes[order[i]], add);
        }
    }
    if (assembly.choice().filler) {
        std::ranges::for_each(assembly.partition().holes(), [&](const Box& hole) { add(hole, no_rank, ""); });
    }
    if (has_room && has_one_writer(all)) {
        // Without a box, it serves for all that this writer has written alone, whatever the shape.
        const Origins same = std::exchange(all, {});
        add({}, same.rank(0), same.file(0));
    }
    return has_room ? std::move(all) : Origins();
}

}  // namespace muster::array
