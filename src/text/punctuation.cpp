#include "text/punctuation.hpp"

#include <algorithm>

#include "text/unicode.hpp"

namespace pinna::text {
namespace {

// Whether a word that ends in a full stop stands before a name or a number. The lists leave out
// those that are also words, such as "No." and "Art.", and those that end sentences, such as "Jr.".
bool is_title(std::u32string_view stem) {
  constexpr std::string_view kCapitalised =
      " Adm Amb Assoc Asst Atty Av Avv Brig Capt Cdr Cmdr Col Comdr Cpl Det Dhr Dott Dr Dra Drs"
      " Ens Exmo Exma Fig Fr Frl Ft Gen Gov Hon Hr Hrn Ing Insp Lcdo Lic Lieut Lt Maj Messrs Mevr"
      " Mgr Mlle MM Mme Mmes Mr Mrs Ms Msgr Mt Mw Mx Nr Pfc Pres Prof Profa Pvt Rep Rev Rt Sen Sgt"
      " Sig Spc Sr Sra Sres Srta St Sta Ste Sto Supt Vol ";
  constexpr std::string_view kLowerCase =
      " approx bzw ca cf d.h dhr dott dr e.g ggf i.e inż mevr mgr np p.ex prof sog sr sra tzw "
      "ul"
      " vgl viz vs z.B z.b гр проф св тов ул ";
  const std::string letters = encode_utf8(stem);
  if (letters.find(' ') != std::string::npos) return false;
  // An initial. "I." more often ends a sentence.
  if (stem.size() == 1) return lower_case(letters) != letters && stem != U"I" && stem != U"Я";
  const std::string key = ' ' + letters + ' ';
  return kCapitalised.find(key) != std::string_view::npos ||
         kLowerCase.find(key) != std::string_view::npos;
}

}  // namespace

Closing closing_of(std::string_view word) {
  constexpr std::u32string_view kClosers = U"\"')]»”’」』） ";
  constexpr std::u32string_view kStops = U".!?…。！？؟।";
  constexpr std::u32string_view kCommas = U",;:—–、，；：،";
  const std::u32string characters = decode_utf8(word);
  const std::size_t last = characters.find_last_not_of(kClosers);
  if (last == std::u32string::npos) return Closing::none;
  if (kCommas.find(characters[last]) != std::u32string_view::npos) return Closing::clause;
  if (kStops.find(characters[last]) == std::u32string_view::npos) return Closing::none;
  if (characters.back() != U'.') return Closing::sentence;
  const std::u32string_view stem(std::ranges::find_if(characters, is_word_character),
                                 characters.end());
  return !stem.empty() && is_title(stem.substr(0, stem.size() - 1)) ? Closing::title
                                                                    : Closing::sentence;
}

}  // namespace pinna::text
