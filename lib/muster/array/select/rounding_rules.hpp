#pragma once

#include <muster/array/codec/rounding.hpp>
#include <muster/array/dataset.hpp>

namespace muster::array {

/// What `--tolerance` and `--keepbits` say of each variable.
class MUSTER_INTERNAL RoundingRules {
public:
    /// Throws if a text is not "NUMBER" or "NAME=NUMBER", or a list of those.
    explicit RoundingRules(const Request& request);

    /// Gives the choices, which have their fillers, their `rounding` and its attributes. Throws if a variable that is
    /// named has to stay exact. A running job has a dataset for each step, so it may be called many times.
    void apply(const Dataset& dataset, std::vector<Choice>& choices);
    /// Throws if a rule has found no variable to round. `inputs` is for the message.
    void require_all_used(const std::string& inputs) const;

private:
    struct Rule {
        std::string_view option;
        /// Empty if it is for all.
        std::string name;
        Precision precision;
        bool is_used = false;
        /// Why a variable that it matched is not rounded.
        std::string obstacle;
    };
    /// How a rule comes to a variable. The closest counts.
    enum class Match : std::uint8_t { none, all, pattern, name };
    struct Ruling {
        Match match = Match::none;
        const Rule* rule = nullptr;
    };

    void parse(std::string_view option, std::string_view text);
    void add(std::string_view option, std::string_view names, std::string_view number, std::string_view text);
    /// Makes `rule` the standing one for the variable, unless there is an obstacle or a closer rule.
    static void offer(Rule& rule, Match match, const Variable& variable, const std::string& obstacle, Ruling& standing);

    std::vector<Rule> rules_;
    bool is_for_native_;
};

}  // namespace muster::array
