#include <muster/formats/trace/otf2/module/write/definition_writer.hpp>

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
// while their strings are collected.
class GlobalWriter {
public:
    GlobalWriter(Draft& draft, const Roster& roster)
        : draft_(draft), roster_(roster), definitions_(draft.definitions) {}

    void write(OTF2_Archive* archive) {
        queue(OTF2_GlobalDefWriter_WriteParadigm, OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS);
        define_root();
        define_locations();
        define_regions();
        define_communicators();
        define_metrics();
        define_attributes();

        const std::size_t largest = std::max(draft_.vocabulary.longest(), 10 * draft_.tracks.size()) + 1024;
        require(OTF2_Archive_SetDefChunkSize(
            archive, std::clamp<std::uint64_t>(std::bit_ceil(largest), OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX)));
        OTF2_GlobalDefWriter* writer = check(OTF2_Archive_GetGlobalDefWriter(archive), draft_.file, true);
        require(OTF2_GlobalDefWriter_WriteClockProperties(
            writer, trace::nanoseconds_per_second, draft_.tick(draft_.first),
            trace::distance(draft_.first, draft_.last), OTF2_UNDEFINED_TIMESTAMP));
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
    static constexpr OTF2_SystemTreeNodeRef root = 0;

    void require(OTF2_ErrorCode code) const { check(code, draft_.file, true); }
    OTF2_StringRef text(std::string_view string) { return draft_.vocabulary.string(string); }

    template <class... Fields>
    void queue(OTF2_ErrorCode (*function)(OTF2_GlobalDefWriter*, Fields...), std::type_identity_t<Fields>... fields) {
        queued_.emplace_back([=](OTF2_GlobalDefWriter* writer) { return function(writer, fields...); });
    }

    void define_root() {
        constexpr std::size_t piece_size = 1U << 15U;
        constexpr std::string_view digits = "0123456789abcdef";
        queue(OTF2_GlobalDefWriter_WriteSystemTreeNode, root, text("job"), text("machine"),
              OTF2_UNDEFINED_SYSTEM_TREE_NODE);
        queue(OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty, root, text(origin_property), OTF2_TYPE_INT64,
              {.int64 = draft_.first});
        const Bytes catalogue = trace::native::encode_catalogue({.definitions = definitions_});
        for (std::size_t at = 0; at < catalogue.size(); at += piece_size) {
            std::string hex;
            for (const std::uint8_t byte :
                 ByteView(catalogue).subspan(at, std::min(piece_size, catalogue.size() - at))) {
                hex += {digits[byte >> 4U], digits[byte & 15U]};
            }
            queue(OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty, root, text(catalogue_property), OTF2_TYPE_STRING,
                  {.stringRef = text(hex)});
        }
    }

    void define_locations() {
        std::map<trace::Location, std::string_view> names;
        std::map<trace::Rank, OTF2_SystemTreeNodeRef> node_of_rank;
        std::map<std::string_view, OTF2_SystemTreeNodeRef> nodes;
        for (const trace::LocationInfo& info : definitions_.locations) {
            names[info.location] = info.name;
            if (!info.host.empty()) {
                const auto [node, is_new] =
                    nodes.try_emplace(info.host, static_cast<OTF2_SystemTreeNodeRef>(nodes.size() + 1));
                if (is_new) {
                    queue(OTF2_GlobalDefWriter_WriteSystemTreeNode, node->second, text(info.host), text("node"), root);
                }
                node_of_rank.emplace(info.location.rank, node->second);
            }
        }
        for (OTF2_LocationGroupRef id = 0; const trace::Rank rank : roster_.ranks()) {
            queue(OTF2_GlobalDefWriter_WriteLocationGroup, id++, text(fmt::format("MPI Rank {}", rank)),
                  OTF2_LOCATION_GROUP_TYPE_PROCESS, node_of_rank.contains(rank) ? node_of_rank[rank] : root,
                  OTF2_UNDEFINED_LOCATION_GROUP);
            first_locations_.push_back(location_id(draft_.tracks.lower_bound({.rank = rank})->first));
        }
        for (const auto& [location, track] : draft_.tracks) {
            const std::string_view name = names[location];
            queue(OTF2_GlobalDefWriter_WriteLocation, location_id(location),
                  name.empty() ? text(fmt::format("Thread {}", location.thread)) : text(name),
                  OTF2_LOCATION_TYPE_CPU_THREAD, track.record_count, *roster_.groups()[0].place_of(location.rank));
        }
    }

    // They may be millions, so they are queued as one.
    void define_regions() {
        std::vector<OTF2_StringRef> categories;
        categories.reserve(definitions_.names.size());
        for (const trace::Name& name : definitions_.names) {
            categories.push_back(text(name.category));
        }
        queued_.emplace_back([this, categories = std::move(categories)](OTF2_GlobalDefWriter* writer) {
            OTF2_ErrorCode code = OTF2_SUCCESS;
            for (trace::NameId id = 0; id < categories.size() && code == OTF2_SUCCESS; ++id) {
                code = OTF2_GlobalDefWriter_WriteRegion(
                    writer, id, id, id, categories[id], OTF2_REGION_ROLE_FUNCTION,
                    definitions_.names[id].text.starts_with("MPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                    OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
            }
            return code;
        });
    }

    void define_communicators() {
        OTF2_GroupRef next_group = 0;
        const auto define_group = [&](OTF2_GroupType type, const std::vector<std::uint64_t>& members) {
            queue(OTF2_GlobalDefWriter_WriteGroup, next_group++, empty, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                  static_cast<std::uint32_t>(members.size()), members.data());
        };
        define_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, first_locations_);
        for (const Roster::Group& group : roster_.groups()) {
            define_group(OTF2_GROUP_TYPE_COMM_GROUP, group.members);
        }
        for (trace::CommunicatorId id = 0; const trace::Communicator& communicator : definitions_.communicators) {
            const OTF2_StringRef name = text(communicator.key == "world" ? "MPI_COMM_WORLD"
                                             : communicator.name.empty() ? communicator.key
                                                                         : communicator.name);
            const auto [group, remote] = roster_.sides_of(id);
            if (remote) {
                queue(OTF2_GlobalDefWriter_WriteInterComm, id, name, group + 1, *remote + 1, OTF2_UNDEFINED_COMM,
                      OTF2_COMM_FLAG_NONE);
            } else {
                queue(OTF2_GlobalDefWriter_WriteComm, id, name, group + 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
            }
            ++id;
        }
    }

    void define_metrics() {
        const auto within = [](ByteView attributes, std::string_view key) {
            return attribute_of<trace::NestedAttributes>(attributes, key).value_or(trace::NestedAttributes()).bytes;
        };
        const ByteView described = within(definitions_.attributes, metrics_key);
        const auto metrics = by_id(draft_.vocabulary.metrics(), 0);
        for (std::uint32_t id = 0; const auto& [name, type] : metrics) {
            const ByteView about = within(described, definitions_.names[name].text);
            const auto word = [&](std::string_view key) { return attribute_of<std::string_view>(about, key); };
            const auto mode = static_cast<OTF2_MetricMode>(
                place_among(metric_modes, word("mode"), OTF2_METRIC_VALUE_ABSOLUTE) |
                place_among(metric_timings, word("timing"), OTF2_METRIC_TIMING_NEXT >> 4U) << 4U);
            queue(OTF2_GlobalDefWriter_WriteMetricMember, id++, name, empty, OTF2_METRIC_TYPE_OTHER, mode, type,
                  OTF2_BASE_DECIMAL, 0, text(word("unit").value_or("")));
        }
        for (std::uint32_t id = 0; id < metrics.size(); ++id) {
            queued_.emplace_back([id](OTF2_GlobalDefWriter* writer) {
                return OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                                             OTF2_RECORDER_KIND_CPU);
            });
        }
        for (const auto& [location, track] : draft_.tracks) {
            for (const std::uint32_t id : track.metrics) {
                queue(OTF2_GlobalDefWriter_WriteMetricClassRecorder, id, location_id(location));
            }
        }
    }

    void define_attributes() {
        OTF2_ParameterRef parameter = stand_in_parameter;
        queue(OTF2_GlobalDefWriter_WriteParameter, parameter, text("event"), OTF2_PARAMETER_TYPE_STRING);
        for (const auto& [name, type] : by_id(draft_.vocabulary.parameters(), stand_in_parameter + 1)) {
            queue(OTF2_GlobalDefWriter_WriteParameter, ++parameter, name,
                  type == OTF2_TYPE_STRING  ? OTF2_PARAMETER_TYPE_STRING
                  : type == OTF2_TYPE_INT64 ? OTF2_PARAMETER_TYPE_INT64
                                            : OTF2_PARAMETER_TYPE_UINT64);
        }
        for (OTF2_AttributeRef id = 0; const auto& [key, type, is_json] : draft_.vocabulary.attributes()) {
            queue(OTF2_GlobalDefWriter_WriteAttribute, id++, text(key), is_json ? text(json_description) : empty, type);
        }
    }

    Draft& draft_;
    const Roster& roster_;
    const trace::Definitions& definitions_;
    std::vector<std::uint64_t> first_locations_;
    std::vector<std::function<OTF2_ErrorCode(OTF2_GlobalDefWriter*)>> queued_;
};

}  // namespace

void write_globals(Draft& draft, const Roster& roster, OTF2_Archive* archive) {
    GlobalWriter(draft, roster).write(archive);
}

}  // namespace muster::formats::otf2
