#include <muster/formats/trace/otf2/module/write/definition_writer.hpp>

#include <muster/formats/trace/otf2/module/hex.hpp>
#include <muster/formats/trace/otf2/module/write/roles.hpp>
#include <muster/trace/native/catalogue.hpp>

#include <bit>
#include <functional>

namespace muster::formats::otf2 {
namespace {

template <class Names>
std::size_t place_among(const Names& names, std::optional<std::string_view> name, std::size_t otherwise) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? otherwise : static_cast<std::size_t>(found - names.begin());
}

template <class Map>
std::vector<typename Map::key_type> by_id(const Map& ids, std::uint32_t first) {
    std::vector<typename Map::key_type> keys(ids.size());
    for (const auto& [key, id] : ids) {
        keys[id - first] = key;
    }
    return keys;
}

// Strings come before their use, and the size of a chunk before the strings. So the other definitions are queued
// while their strings are collected. In each space those of the originals come first, and then what they lack.
class GlobalWriter {
public:
    GlobalWriter(Draft& draft, const Roster& roster)
        : draft_(draft), roster_(roster), definitions_(draft.definitions), originals_(draft.originals) {}

    void write(OTF2_Archive* archive) {
        collect_original_strings();
        if (originals_.empty()) {
            queue(OTF2_GlobalDefWriter_WriteParadigm, OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS);
        }
        queue(OTF2_GlobalDefWriter_WriteParameter, stand_in_parameter, text("event"), OTF2_PARAMETER_TYPE_STRING);
        define_attributes(0, mark_names.size());
        define_originals([](Defined kind) { return kind <= Defined::location; });
        define_locations();
        plan_communicators();
        define_originals([](Defined kind) { return kind > Defined::location; });
        define_regions();
        define_communicators();
        define_metrics();
        define_parameters();
        define_attributes(originals_.end_of(Space::attribute), draft_.vocabulary.attributes().size());
        define_properties();

        const std::size_t largest =
            std::max(draft_.vocabulary.longest(), 10 * std::max(most_values_, draft_.tracks.size())) + 1024;
        require(OTF2_Archive_SetDefChunkSize(
            archive, std::clamp<std::uint64_t>(std::bit_ceil(largest), OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX)));
        OTF2_GlobalDefWriter* writer = check(OTF2_Archive_GetGlobalDefWriter(archive), draft_.file, true);
        const ClockProperties clock = clock_properties();
        require(OTF2_GlobalDefWriter_WriteClockProperties(writer, clock.ticks_per_second, clock.global_offset,
                                                          clock.length, clock.date));
        Spool::Cursor strings = draft_.vocabulary.strings();
        for (OTF2_StringRef id = 0; ByteReader* in = strings.more(); ++id) {
            require(OTF2_GlobalDefWriter_WriteString(writer, id, std::string(in->string()).c_str()));
        }
        for (const auto& definition : queued_) {
            require(definition(writer));
        }
    }

private:
    static constexpr OTF2_StringRef empty = 0;

    void require(OTF2_ErrorCode code) const { check(code, draft_.file, true); }
    OTF2_StringRef text(std::string_view string) { return draft_.vocabulary.string(string); }

    /// For `count` definitions that `write` makes.
    void queue_all(std::size_t count, std::function<OTF2_ErrorCode(OTF2_GlobalDefWriter*, std::size_t)> write) {
        count_ += count;
        queued_.emplace_back([count, write = std::move(write)](OTF2_GlobalDefWriter* writer) {
            OTF2_ErrorCode code = OTF2_SUCCESS;
            for (std::size_t at = 0; at < count && code == OTF2_SUCCESS; ++at) {
                code = write(writer, at);
            }
            return code;
        });
    }

    template <class... Fields>
    void queue(OTF2_ErrorCode (*function)(OTF2_GlobalDefWriter*, Fields...), std::type_identity_t<Fields>... values) {
        ++count_;
        queued_.emplace_back([=](OTF2_GlobalDefWriter* writer) { return function(writer, values...); });
    }

    // The time of the global offset. A whole copy keeps that of its original, and so the times that viewers show.
    [[nodiscard]] trace::Time start() const {
        return draft_.whole_original() != nullptr ? std::min<trace::Time>(draft_.first, 0) : draft_.first;
    }

    [[nodiscard]] ClockProperties clock_properties() const {
        trace::Time end = std::max(draft_.first, draft_.extent.last);
        if (const Contents* whole = draft_.whole_original()) {
            end = std::max(end, whole->clock.nanoseconds(whole->clock.length));
        }
        const std::uint64_t date = originals_.only() == nullptr ? undefined : originals_.only()->clock.date;
        return {.ticks_per_second = trace::nanoseconds_per_second,
                .global_offset = draft_.tick(start()),
                .length = trace::distance(start(), end),
                .date = date == undefined ? date : date + static_cast<std::uint64_t>(start())};
    }

    // The reader knows a region's name by its string.
    void collect_original_strings() {
        std::unordered_map<std::string_view, OTF2_StringRef> names;
        for (trace::NameId id = 0; id < definitions_.names.size() && !originals_.empty(); ++id) {
            if (definitions_.names[id].category.empty()) {
                names.emplace(definitions_.names[id].text, id);
            }
        }
        for (const Originals::Archive& archive : originals_.archives()) {
            std::vector<OTF2_StringRef>& ids = original_strings_[&archive];
            for (const std::string& string : archive.original.contents().strings) {
                const auto name = names.find(string);
                ids.push_back(name == names.end() ? text(string) : name->second);
            }
        }
    }

    [[nodiscard]] Definition completed(const Originals::Entry& entry) const {
        Definition definition = originals_.renumbered(entry);
        std::vector<std::uint64_t>& values = definition.values;
        for (std::size_t at = 0; at < values.size(); ++at) {
            if (definition.space_of(at) == Space::string && values[at] != undefined) {
                values[at] = original_strings_.at(entry.archive)[values[at]];
            }
        }
        const bool is_of_mpi = definition.kind == Defined::group && values[slot::group_paradigm] == OTF2_PARADIGM_MPI;
        if (definition.kind == Defined::location) {
            values[slot::location_events] = draft_.tracks.at(location_of(entry.id())).record_count;
        } else if (is_of_mpi && definition.is_world()) {
            values[slot::group_size] = mpi_world_.size();
            values.insert(values.end(), mpi_world_.begin(), mpi_world_.end());
        } else if (is_of_mpi && definition.is_group_of(OTF2_GROUP_TYPE_COMM_GROUP)) {
            for (std::uint64_t& member : std::span(values).subspan(slot::group_size + 1)) {
                member = roster_.groups()[0].place_of(static_cast<trace::Rank>(member)).value_or(member);
            }
        }
        return definition;
    }

    void define_originals(bool (*is_wanted)(Defined)) {
        std::vector<const Originals::Entry*> wanted;
        for (const Originals::Entry& entry : originals_.entries()) {
            if (is_wanted(entry.definition().kind)) {
                wanted.push_back(&entry);
                most_values_ = std::max(most_values_, entry.definition().values.size());
            }
        }
        queue_all(wanted.size(), [this, wanted](OTF2_GlobalDefWriter* writer, std::size_t at) {
            return completed(*wanted[at]).write(writer);
        });
    }

    // The first node is a root.
    void define_properties() {
        constexpr std::size_t piece_size = 1U << 15U;
        const auto define = [&](std::string_view name, OTF2_Type type, OTF2_AttributeValue value) {
            queue(OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty, 0, text(name), type, value);
        };
        define(origin_property, OTF2_TYPE_INT64, {.int64 = start()});
        const Bytes catalogue = trace::native::encode_catalogue({.definitions = definitions_});
        for (std::size_t at = 0; at < catalogue.size(); at += piece_size) {
            const ByteView piece = ByteView(catalogue).subspan(at, std::min(piece_size, catalogue.size() - at));
            define(catalogue_property, OTF2_TYPE_STRING, {.stringRef = text(hex_of(piece))});
        }
        // The clock's properties and this one count too.
        define(count_property, OTF2_TYPE_UINT64, {.uint64 = count_ + 2});
    }

    // The empty host is the root.
    OTF2_SystemTreeNodeRef node_of(std::string_view host) {
        const OTF2_SystemTreeNodeRef parent = host.empty() ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : node_of("");
        const auto [node, is_new] = nodes_.try_emplace(host, originals_.end_of(Space::node) + nodes_.size());
        if (is_new) {
            queue(OTF2_GlobalDefWriter_WriteSystemTreeNode, node->second, text(host.empty() ? "job" : host),
                  text(host.empty() ? "machine" : "node"), parent);
            queue(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain, node->second,
                  host.empty() ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
        }
        return node->second;
    }

    void define_locations() {
        std::map<trace::Location, std::string_view> names;
        std::map<trace::Rank, std::string_view> hosts;
        for (const trace::LocationInfo& info : definitions_.locations) {
            names[info.location] = info.name;
            if (!info.host.empty()) {
                hosts.emplace(info.location.rank, info.host);
            }
        }
        if (originals_.end_of(Space::node) == 0) {
            node_of("");
        }
        std::map<trace::Rank, OTF2_LocationGroupRef> groups;
        for (OTF2_LocationGroupRef next = originals_.end_of(Space::location_group);
             const trace::Rank rank : roster_.ranks()) {
            mpi_world_.push_back(location_id(draft_.tracks.lower_bound({.rank = rank})->first));
            if (const Originals::Entry* first = originals_.entry(Space::location, mpi_world_.back())) {
                groups[rank] =
                    static_cast<OTF2_LocationGroupRef>(originals_.renumbered(*first).values[slot::location_group]);
            } else {
                const OTF2_SystemTreeNodeRef node = node_of(hosts[rank]);
                queue(OTF2_GlobalDefWriter_WriteLocationGroup, groups[rank] = next++,
                      text(fmt::format("MPI Rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
                      OTF2_UNDEFINED_LOCATION_GROUP);
            }
        }
        for (const auto& [location, track] : draft_.tracks) {
            if (originals_.entry(Space::location, location_id(location)) == nullptr) {
                const std::string_view name = names[location];
                queue(OTF2_GlobalDefWriter_WriteLocation, location_id(location),
                      name.empty() ? text(fmt::format("Thread {}", location.thread)) : text(name),
                      OTF2_LOCATION_TYPE_CPU_THREAD, track.record_count, groups[location.rank]);
            }
        }
    }

    // They may be millions, so they are queued as one.
    void define_regions() {
        const std::vector<trace::NameId>& names = draft_.vocabulary.regions();
        std::vector<OTF2_StringRef> categories;
        categories.reserve(names.size());
        for (const trace::NameId name : names) {
            categories.push_back(text(definitions_.names[name].category));
        }
        const OTF2_StringRef mpi = text("MPI");
        queue_all(names.size(), [this, &names, mpi, categories = std::move(categories)](OTF2_GlobalDefWriter* writer,
                                                                                        std::size_t at) {
            const trace::NameId name = names[at];
            const bool is_of_mpi = definitions_.names[name].text.starts_with("MPI_");
            return OTF2_GlobalDefWriter_WriteRegion(
                writer, static_cast<OTF2_RegionRef>(originals_.end_of(Space::region) + at), name, name, categories[at],
                role_of(definitions_.names[name].text), is_of_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                OTF2_REGION_FLAG_NONE, is_of_mpi ? mpi : OTF2_UNDEFINED_STRING, 0, 0);
        });
    }

    // MPI's world has all ranks, unless the originals have all communicators and their other processes are not in it.
    void plan_communicators() {
        for (trace::CommunicatorId id = 0; id < definitions_.communicators.size(); ++id) {
            if (!originals_.comm_of(id).is_original && (id != 0 || originals_.empty() || draft_.uses_no_communicator)) {
                own_communicators_.push_back(id);
            }
        }
        std::ranges::sort(own_communicators_, {}, [&](trace::CommunicatorId id) { return originals_.comm_of(id).id; });
        if (own_communicators_.empty()) {
            const auto end =
                std::ranges::lower_bound(roster_.ranks(), static_cast<trace::Rank>(originals_.mpi_size().value_or(0)));
            mpi_world_.resize(static_cast<std::size_t>(end - roster_.ranks().begin()));
        }
    }

    void define_communicators() {
        OTF2_GroupRef next_group = originals_.end_of(Space::group);
        const auto define_group = [&](OTF2_GroupType type, const std::vector<std::uint64_t>& members) {
            queue(OTF2_GlobalDefWriter_WriteGroup, next_group, empty, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                  static_cast<std::uint32_t>(members.size()), members.data());
            return next_group++;
        };
        if (!own_communicators_.empty() && !originals_.mpi_size()) {
            define_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, mpi_world_);
        }
        std::map<std::uint32_t, OTF2_GroupRef> groups;
        const auto group_of = [&](std::uint32_t place) {
            return groups.contains(place)
                       ? groups[place]
                       : groups[place] = define_group(OTF2_GROUP_TYPE_COMM_GROUP, roster_.groups()[place].members);
        };
        for (const trace::CommunicatorId own : own_communicators_) {
            const trace::Communicator& communicator = definitions_.communicators[own];
            const OTF2_CommRef id = originals_.comm_of(own).id;
            const OTF2_StringRef name = text(communicator.key == "world" ? "MPI_COMM_WORLD"
                                             : communicator.name.empty() ? communicator.key
                                                                         : communicator.name);
            const OTF2_GroupRef group = group_of(roster_.sides_of(own).group);
            if (const std::optional<std::uint32_t> remote = roster_.sides_of(own).remote) {
                queue(OTF2_GlobalDefWriter_WriteInterComm, id, name, group, group_of(*remote), OTF2_UNDEFINED_COMM,
                      OTF2_COMM_FLAG_NONE);
            } else {
                queue(OTF2_GlobalDefWriter_WriteComm, id, name, group, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
            }
        }
    }

    void define_metrics() {
        const auto within = [](ByteView attributes, std::string_view key) {
            return attribute_of<trace::NestedAttributes>(attributes, key).value_or(trace::NestedAttributes()).bytes;
        };
        const ByteView described = within(definitions_.attributes, metrics_key);
        const std::uint32_t first_metric = originals_.end_of(Space::metric);
        const std::uint32_t first_member = originals_.end_of(Space::metric_member);
        const auto metrics = by_id(draft_.vocabulary.metrics(), first_metric);
        for (std::uint32_t id = first_member; const auto& [name, type] : metrics) {
            const ByteView about = within(described, definitions_.names[name].text);
            const auto word = [&](std::string_view key) { return attribute_of<std::string_view>(about, key); };
            const auto mode = static_cast<OTF2_MetricMode>(
                place_among(metric_modes, word("mode"), OTF2_METRIC_VALUE_ABSOLUTE) |
                place_among(metric_timings, word("timing"), OTF2_METRIC_TIMING_NEXT >> 4U) << 4U);
            queue(OTF2_GlobalDefWriter_WriteMetricMember, id++, name, empty, OTF2_METRIC_TYPE_OTHER, mode, type,
                  OTF2_BASE_DECIMAL, 0, text(word("unit").value_or("")));
        }
        queue_all(metrics.size(), [=](OTF2_GlobalDefWriter* writer, std::size_t at) {
            const auto member = static_cast<OTF2_MetricMemberRef>(first_member + at);
            return OTF2_GlobalDefWriter_WriteMetricClass(writer, static_cast<OTF2_MetricRef>(first_metric + at), 1,
                                                         &member, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
        });
        for (const auto& [location, track] : draft_.tracks) {
            for (const std::uint32_t id : track.metrics) {
                queue(OTF2_GlobalDefWriter_WriteMetricClassRecorder, id, location_id(location));
            }
        }
    }

    void define_parameters() {
        OTF2_ParameterRef id = originals_.end_of(Space::parameter);
        for (const auto& [name, type] : by_id(draft_.vocabulary.parameters(), id)) {
            queue(OTF2_GlobalDefWriter_WriteParameter, id++, name,
                  type == OTF2_TYPE_STRING  ? OTF2_PARAMETER_TYPE_STRING
                  : type == OTF2_TYPE_INT64 ? OTF2_PARAMETER_TYPE_INT64
                                            : OTF2_PARAMETER_TYPE_UINT64);
        }
    }

    void define_attributes(OTF2_AttributeRef first, std::size_t end) {
        for (OTF2_AttributeRef id = first; id < end; ++id) {
            const auto& [key, type, is_json] = draft_.vocabulary.attributes()[id];
            queue(OTF2_GlobalDefWriter_WriteAttribute, id, text(key), is_json ? text(json_description) : empty, type);
        }
    }

    Draft& draft_;
    const Roster& roster_;
    const trace::Definitions& definitions_;
    const Originals& originals_;
    /// For each archive, by their places there.
    std::map<const Originals::Archive*, std::vector<OTF2_StringRef>> original_strings_;
    std::size_t most_values_ = 0;
    /// Those that the originals lack.
    std::map<std::string_view, OTF2_SystemTreeNodeRef> nodes_;
    std::vector<trace::CommunicatorId> own_communicators_;
    /// The first location of each rank in it.
    std::vector<std::uint64_t> mpi_world_;
    /// Of the definitions in the queue.
    std::uint64_t count_ = 0;
    std::vector<std::function<OTF2_ErrorCode(OTF2_GlobalDefWriter*)>> queued_;
};

}  // namespace

void write_globals(Draft& draft, const Roster& roster, OTF2_Archive* archive) {
    GlobalWriter(draft, roster).write(archive);
}

}  // namespace muster::formats::otf2
