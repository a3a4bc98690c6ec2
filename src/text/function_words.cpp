#include "text/function_words.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>
#include <vector>

#include "text/unicode.hpp"

namespace pinna::text {
namespace {

// The codes of the languages, and then the words of each `WordRole` after `content`.
using RoleLists = std::array<std::string_view, 6>;
constexpr std::array<RoleLists, 24> kRoleLists{{
    {"en",
     "a an the my your our their its his every mr mrs ms dr miss sir captain colonel president "
     "professor senator doctor",
     "of to in on at by for with from into onto upon about as than between among through during "
     "without within against toward towards under over after before across via per despite around "
     "along above below behind beside beyond near throughout versus",
     "and or but nor if because although though unless whether while whereas that which who whom "
     "whose when where until since",
     "i we he she they you i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd "
     "they're they've they'll he's she's it's that's there's is are was were am be been has have "
     "had will would shall should can could may might must do does did not don't doesn't didn't "
     "can't won't isn't so very this these those some any each no her what how like",
     "me him us them up out off"},
    {"fr",
     "le la les l un une des du au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos "
     "votre vos leur leurs chaque monsieur madame mme",
     "à de d en dans par pour sur sous avec sans chez vers entre contre depuis pendant parmi selon "
     "dès malgré après avant",
     "et ou mais ni car que qu qui dont où si quand comme lorsque puisque parce tandis lequel "
     "laquelle lesquels",
     "je tu il elle on nous vous ils elles ne se me te y est sont a ont ai avons avez été était "
     "être avait pas très plus donc",
     ""},
    {"de",
     "der die das den dem des ein eine einen einem einer eines kein keine keinen mein meine meinen "
     "meinem meiner dein deine seine seinen seinem seiner ihre ihren ihrem ihrer unser unsere "
     "unseren herr herrn frau",
     "in im ins an am ans auf aus bei beim mit nach von vom zu zum zur für durch gegen ohne um "
     "über unter vor hinter neben zwischen seit bis wegen trotz als",
     "und oder aber sondern denn dass weil wenn ob obwohl während nachdem bevor sowie wie wo",
     "ich du er wir man sehr diese dieser dieses diesen diesem jede jeder jedes sein ihr so", ""},
    {"es",
     "el la los las lo un una unos unas al del mi mis tu tus su sus nuestro nuestra nuestros "
     "nuestras cada señor señora don doña",
     "a de en con por para sin sobre entre hacia hasta desde contra según durante tras ante bajo",
     "y e o u ni pero sino que porque si aunque cuando como donde mientras quien cuyo cuya",
     "yo se me te le les nos no muy más es son ha han he había fue está están este esta estos "
     "estas ese esa",
     ""},
    {"it",
     "il lo la i gli le l un uno una mio mia tuo tua suo sua suoi sue nostro nostra ogni signor "
     "signora",
     "di a da in con su per tra fra ad del dello della dei degli delle al allo alla ai agli alle "
     "dal dallo dalla dai dagli dalle nel nello nella nei negli nelle sul sullo sulla sui sugli "
     "sulle col senza verso durante",
     "e ed o ma né che perché se quando come dove mentre cui oppure",
     "io si mi ti ci vi ne non è sono ha hanno ho era molto più questo questa questi queste quel "
     "quella",
     ""},
    {"pt gl",
     "o a os as um uma uns umas meu minha meus minhas seu sua seus suas nosso nossa cada senhor "
     "senhora",
     "de do da dos das em no na nos nas num numa ao à aos às por pelo pela pelos pelas para com "
     "sem sobre entre até desde contra durante após sob",
     "e ou mas nem que porque se embora quando como onde enquanto cujo cuja",
     "eu ele ela eles elas nós você me te lhe não é são foi tem têm está muito mais este esta esse "
     "essa",
     ""},
    {"ca", "el la els les un una uns unes meu meva seu seva cada",
     "a de en amb per al als del dels pel pels sense sobre entre fins des",
     "i o ni però que perquè si quan com on",
     "jo es em et ens no és ha han va molt més aquest aquesta", ""},
    {"ro", "un o unei unui niște cel cea cei cele al ale domnul doamna",
     "de la în pe cu din spre pentru prin fără despre după sub între până",
     "și sau dar iar că să dacă deși când care unde ca",
     "eu se nu a au am este sunt va mai foarte acest această", ""},
    {"nl", "de het een mijn jouw onze hun elke geen meneer mevrouw",
     "van in op aan met voor naar bij uit over door om te tot onder tegen tussen zonder tijdens "
     "sinds",
     "en of maar want dat die omdat als dan terwijl hoewel wanneer waar",
     "ik je hij zij we wij ze deze dit zijn haar zeer", ""},
    {"sv", "en ett den det de min mitt mina din sin sitt sina vår varje",
     "i på av till för med från om vid under över mellan utan mot efter genom hos",
     "och eller men att som när eftersom medan än",
     "jag du han hon vi är har ska kan inte mycket denna detta", ""},
    {"da no nn nb",
     "en et ei ein den det de min mit mitt mine din sin sit sitt sine vores vår hver",
     "i på af av til for med fra frå om ved under over mellem mellom uden uten mod mot efter etter "
     "gennem gjennom hos",
     "og eller men at å som når fordi hvis mens end enn",
     "jeg du han hun vi er har skal kan ikke meget denne dette", ""},
    {"fi", "herra rouva", "ennen ilman",
     "ja tai mutta sekä että jos kun koska vaikka kuin joka jotka mikä eli vai",
     "minä sinä hän me te he on ovat ei en tämä hyvin",
     "kanssa jälkeen aikana mukaan vuoksi takia"},
    {"hu", "a az egy minden", "", "és vagy de hogy ha mert mint amely ami aki amikor",
     "nem nagyon én", "is után alatt előtt között mellett szerint nélkül miatt"},
    {"pl", "pan pani", "w we z ze na do od o po za przy przez dla bez nad pod przed między u ku",
     "i a oraz lub albo ale że bo czy gdy jeśli aby żeby który która które niż jak",
     "nie ten ta te jest są bardzo", "się"},
    {"cs sk", "pan paní pán pani",
     "v ve vo z ze zo s so k ke ku na do od o po za při pri pro pre bez nad pod před pred mezi "
     "medzi u",
     "a i nebo alebo ale že aby když keď protože pretože který která které ktorý ktorá ktoré než "
     "jako ako",
     "ten ta to je jsou sú velmi veľmi", ""},
    {"hr bs sl", "gospod gospodin gospođa",
     "u v na s sa z iz od do za po o k pri bez brez nad pod pred između med kroz",
     "i in a ili ali da ako če jer ker kad ko koji koja koje ki kao kot", "ne vrlo zelo taj ta",
     "se li"},
    {"ru", "господин госпожа мой моя наш наша свой",
     "в во на с со к ко по о об от до из за у для без под над при про через между перед после",
     "и а но или что чтобы если когда как потому хотя который которая которое которые чем где",
     "я мы он она они не ни очень этот эта эти", "же ли бы"},
    {"uk", "пан пані мій моя наш наша",
     "в у на з із зі до від по за для без під над при про через між перед після",
     "і й та а але або що щоб якщо коли як бо який яка яке які ніж де",
     "я ми він вона вони не дуже цей ця ці", "ж б би"},
    {"bg sr mk", "господин госпожа",
     "в във во у на с със со са от од до за по към без под над при през между из",
     "и а но или че да ако когато като който която което които који која као",
     "не ще се е са много този тази", "ли"},
    {"el", "ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα κύριος κυρία",
     "σε στο στη στην στον στα στους στις με για από προς χωρίς κατά μετά",
     "και ή αλλά ότι πως που αν όταν γιατί ενώ να", "θα δεν μην είναι έχει πολύ", ""},
    {"tr", "bir her sayın", "", "ve veya ama fakat çünkü eğer", "bu şu çok en",
     "de da mi mı mu mü ile için gibi kadar göre ki"},
    {"zh yue", "这 這 那 每 第 该 該 此 各",
     "在 把 被 从 從 对 對 向 于 於 给 給 为 為 以 由 往 跟 将 將 比 关于 關於 对于 對於 根据 根據 "
     "通过 通過 直到 为了 為了",
     "和 与 與 及 或 而 但 并 並 但是 可是 而且 并且 並且 或者 以及 因为 因為 所以 如果 虽然 雖然 "
     "然后 然後 由于 由於 因此",
     "不 没 沒 很 也 都 就 才 还 還 又 最 更 是 会 會 要 能 我 你 他 她 一 一个 一個 这个 這個 "
     "那个 那個",
     "的 地 得 了 着 著 过 過 们 們 吗 嗎 呢 吧 啊 呀 嘛 之 个 個 上 下 中 里 裡 内 內 时 時 后 後 "
     "者 性 化 市 省 嘅 咗"},
    {"ja", "この その あの どの ある お ご 御 第 約", "",
     "しかし そして また でも だから それで ただし つまり または および ところが それから さらに",
     "こと もの とき ところ ため これ それ あれ ここ そこ あそこ どこ いつ なぜ どう こう そう "
     "あなた わたし みんな とても もっと もう まだ すぐ すべて ほとんど やはり ちょっと たくさん "
     "いろいろ よく まず ありがとう",
     "的 性 者 化 達 派 中 等 様 氏"},
    {"th", "คุณ นาย นาง การ ความ", "ของ ใน กับ จาก โดย เพื่อ แก่ ต่อ สำหรับ",
     "และ หรือ แต่ ที่ ซึ่ง ถ้า เพราะ ว่า เมื่อ", "จะ ไม่ ก็ เป็น กำลัง", "ครับ ค่ะ คะ นะ ไหม แล้ว นี้ นั้น"},
}};

std::vector<std::string_view> entries_of(std::string_view list) {
  std::vector<std::string_view> entries;
  for (const auto entry : std::views::split(list, ' '))
    entries.emplace_back(entry.begin(), entry.end());
  return entries;
}

std::u32string bare_word(std::string_view word) {
  std::u32string letters = decode_utf8(lower_case(word));
  while (!letters.empty() && !is_word_character(letters.back())) letters.pop_back();
  letters.erase(letters.begin(), std::ranges::find_if(letters, is_word_character));
  std::ranges::replace(letters, U'’', U'\'');
  return letters;
}

}  // namespace

std::span<const FunctionWords> FunctionWords::all() {
  static const std::vector<FunctionWords> languages = [] {
    std::vector<FunctionWords> made;
    for (const RoleLists& lists : kRoleLists) {
      FunctionWords& language = made.emplace_back();
      language.codes_ = lists[0];
      for (std::size_t role = 1; role < lists.size(); ++role) {
        for (const std::string_view word : entries_of(lists[role]))
          language.roles_.emplace(decode_utf8(word), static_cast<WordRole>(role));
      }
    }
    return made;
  }();
  return languages;
}

const FunctionWords* FunctionWords::of(std::string_view language) {
  for (const FunctionWords& words : all()) {
    if (std::ranges::count(entries_of(words.codes_), language) > 0) return &words;
  }
  return nullptr;
}

const FunctionWords* FunctionWords::commonest_in(std::span<const std::string_view> words) {
  std::vector<std::u32string> keys(words.size());
  std::ranges::transform(words, keys.begin(), bare_word);
  const FunctionWords* best = nullptr;
  auto most = std::ssize(words) / 5;
  for (const FunctionWords& language : all()) {
    const auto found = std::ranges::count_if(
        keys, [&](const std::u32string& key) { return language.roles_.contains(key); });
    if (found > most) std::tie(best, most) = std::pair(&language, found);
  }
  return best;
}

WordRole FunctionWords::role_of(std::string_view word) const {
  const std::u32string key = bare_word(word);
  auto found = roles_.find(key);
  // An elided word, as in "d'une" and "jusqu'à", leaves the role to the word that it leans on.
  const std::size_t elision = key.rfind(U'\'');
  if (found == roles_.end() && elision != std::u32string::npos)
    found = roles_.find(key.substr(elision + 1));
  return found == roles_.end() ? WordRole::content : found->second;
}

}  // namespace pinna::text
