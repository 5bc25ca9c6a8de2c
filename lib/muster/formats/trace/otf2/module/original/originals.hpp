#pragma once

#include <muster/formats/trace/otf2/module/original/original.hpp>

#include <deque>
#include <set>

namespace muster::formats::otf2 {

/// The definitions of all the archives that a trace came from, under the ids that they have in ours. Those follow from
/// the trace's definitions alone, so the reader of our archive finds the same ones as its writer.
///
/// What several archives define alike becomes one. A location that the trace has under another rank, or from another
/// input, is left out, with all that refers to it.
class Originals {
public:
    struct Archive {
        Original original;
        std::vector<Move> moves;
        /// By place; `undefined` for what is left out.
        std::vector<std::uint64_t> ids;
        /// By paradigm: where the members of its world are in ours.
        std::map<std::uint64_t, std::vector<std::uint64_t>> positions;
    };
    struct Entry {
        const Archive* archive;
        std::uint32_t place;

        [[nodiscard]] const Original& original() const { return archive->original; }
        [[nodiscard]] const Definition& definition() const { return archive->original[place]; }
        [[nodiscard]] std::uint64_t id() const { return archive->ids[place]; }
    };
    /// The archives that have some location.
    using View = std::vector<const Archive*>;
    /// The id that a communicator of the trace has.
    struct Comm {
        OTF2_CommRef id = 0;
        bool is_original = false;
        /// Its peers and roots are world ranks.
        bool is_global = false;
    };

    /// Throws `Malformed`.
    Originals(const trace::Definitions& definitions, std::shared_ptr<DefinitionQuota> quota);

    [[nodiscard]] bool empty() const { return archives_.empty(); }
    [[nodiscard]] const std::deque<Archive>& archives() const { return archives_; }
    /// Null unless there is just one.
    [[nodiscard]] const Contents* only() const;
    /// Whether a definition was left out, or could not be told from another.
    [[nodiscard]] bool has_conflicts() const { return has_conflicts_; }

    /// Each after all that it refers to, but for the members of worlds.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] const Entry* entry(Space space, std::uint64_t id) const;
    /// The first id that is free. Not for locations, whose ids follow from their ranks and threads.
    [[nodiscard]] std::uint32_t end_of(Space space) const;
    /// With our ids. Strings remain places in its archive, and MPI's groups count in world ranks.
    [[nodiscard]] Definition renumbered(const Entry& entry) const;
    /// The ranks below this are in the world of MPI of some archive; nothing if none has one.
    [[nodiscard]] std::optional<std::uint64_t> mpi_size() const { return mpi_size_; }

    [[nodiscard]] const std::map<trace::Location, const View*>& views() const { return views_; }
    /// Nothing if none of the archives has it, or if they disagree.
    [[nodiscard]] std::optional<Entry> find(const View& view, Original::Key key);
    /// The instance that `recorder` has, or else the class.
    [[nodiscard]] std::optional<Entry> find_metric(const View& view, trace::Location recorder, std::string_view member,
                                                   std::string_view scope);

    [[nodiscard]] const Comm& comm_of(trace::CommunicatorId communicator) const { return comms_[communicator]; }
    /// The reverse; 0 if there is none. An id such as that of MPI_COMM_SELF stands for one on each rank.
    [[nodiscard]] trace::CommunicatorId communicator_of(OTF2_CommRef id, trace::Rank rank) const;

private:
    /// By their places: where an archive's locations are in the trace.
    using Seats = std::map<std::uint64_t, trace::Location>;
    using Infos = std::map<trace::Location, const trace::LocationInfo*>;

    void add(Archive& archive, const Infos& infos, std::map<trace::Location, View>& views);
    void add_world(Archive& archive, std::uint32_t place, const Seats& seats);
    [[nodiscard]] bool lacks_part(const Entry& entry) const;
    [[nodiscard]] std::uint64_t identity(const Entry& entry, trace::Rank rank) const;
    [[nodiscard]] std::uint64_t keep(const Entry& entry);
    [[nodiscard]] std::optional<trace::RankList> ranks_in(const Archive& archive, std::uint64_t group) const;
    void bind_comm(const Entry& entry, const trace::Definitions& definitions,
                   const std::map<std::string_view, trace::CommunicatorId>& by_key);
    void bind_comms(const trace::Definitions& definitions);
    template <class Find>
    [[nodiscard]] std::optional<Entry> agree(const View& view, const Find& place_in);

    DefinitionShare share_;
    std::deque<Archive> archives_;
    bool has_conflicts_ = false;
    std::vector<Entry> entries_;
    /// By space, and by id: places in `entries_`.
    std::map<Space, std::vector<std::uint32_t>> by_id_;
    std::unordered_map<std::uint64_t, std::uint32_t> locations_;
    /// The ids of all that has been kept, by a checksum of what it says.
    std::unordered_map<std::uint64_t, std::uint64_t> identities_;
    struct World {
        std::uint64_t id = undefined;
        std::vector<std::uint64_t> locations;
        std::unordered_map<std::uint64_t, std::uint64_t> positions;
    };
    std::map<std::uint64_t, World> worlds_;
    std::optional<std::uint64_t> mpi_size_;
    std::set<View> distinct_views_;
    std::map<trace::Location, const View*> views_;
    std::vector<Comm> comms_;
    std::map<std::pair<OTF2_CommRef, trace::Rank>, trace::CommunicatorId> communicators_;
};

}  // namespace muster::formats::otf2
