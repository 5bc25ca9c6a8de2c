#include <muster/formats/array/hdf5/survey.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/netcdf/classic.hpp>

namespace muster::formats::hdf5 {
namespace {

Account account_in(protocol::Listing& survey) {
    Account account;
    for (Account::Entry& entry : survey.account_entries) {
        if (entry.verdict == Account::Verdict::not_carried) {
            account.omit(std::move(entry.text));
        } else {
            account.doubt(std::move(entry.text));
        }
    }
    if (survey.is_account_closed) {
        account.close();
    }
    return account;
}

Inventory ask_for_inventory(const Context& context, const InputPointer& file, protocol::SurveyOptions options,
                            ElementsMaker& maker) {
    const auto remote = std::make_shared<const RemoteFile>(context, file);
    protocol::Listing survey = remote->survey(options);
    Inventory inventory = std::move(survey.inventory);
    inventory.file = file;
    inventory.account = account_in(survey);
    for (std::size_t i = 0; i < inventory.arrays.size(); ++i) {
        inventory.arrays[i].elements = maker.make(remote, std::move(survey.storages.at(i)));
    }
    return inventory;
}

}  // namespace

Inventory read_inventory(const Context& context, const InputPointer& file, protocol::SurveyOptions options,
                         std::size_t files, ElementsMaker& maker) {
    const auto held = file->hold();
    if (!options.as_hdf5 && netcdf::is_classic(file->head(4))) {
        constexpr std::uint64_t small_file = std::uint64_t{1} << 16U;
        return netcdf::read_classic(context, file, std::min(small_file, Claim(context).spare_room() / files));
    }
    try {
        return ask_for_inventory(context, file, options, maker);
    } catch (const Malformed& cause) {
        fail(Fault::damaged, "{}: libhdf5 cannot read it: {}", file->name(), cause.what());
    }
}

}  // namespace muster::formats::hdf5
