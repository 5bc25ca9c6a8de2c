#pragma once

// What a profile holds and its events and definitions do not.

#include <muster/base/account.hpp>
#include <muster/formats/trace/chrome/read/entry.hpp>

namespace muster::formats::chrome {

struct SurveyedFile;

/// For what only served to tie a file's entries together, and nearly every profile has. It draws no note, but as a
/// doubt it keeps the file from being deleted, and is named then.
inline void omit_bookkeeping(std::string text, Account& account) { account.doubt(std::move(text)); }

/// Makes one entry of all doubts, since only the first is named.
[[nodiscard]] Account with_doubts_joined(const Account& account);

/// Enters each field that an entry of its phase, or of its role, does not hand on.
void account_for_fields(const Entry& entry, Account& account);

/// Enters the members of `object` other than the `known`. `owner` is as in "of its metadata".
void account_for_keys(ByteView object, std::initializer_list<std::string_view> known, std::string_view owner,
                      Account& account);

/// Enters what the names of the file's locations do not say of its processes and threads.
void account_for_tracks(const SurveyedFile& survey, Account& account);

}  // namespace muster::formats::chrome
