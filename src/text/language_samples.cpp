#include "text/language_samples.hpp"

#include <array>

namespace pinna::text {

// The samples are model-written. They all mean about the same, so that they differ only in
// language, and they avoid the letters that Parakeet's vocabulary lacks.
std::span<const LanguageSample> language_samples() {
  static constexpr auto kSamples = std::to_array<LanguageSample>(
      {{"bg",
        "Да, мисля, че това е много добре, но не знам какво ще правим с тях сега, защото "
        "те също бяха там и искат да говорят за него."},
       {"cs",
        "Ano, myslím, že je to velmi dobré, ale nevím, co s nimi teď budeme dělat, protože "
        "tam byli také a chtějí o tom mluvit."},
       {"da",
        "Ja, jeg tror, at det er meget godt, men jeg ved ikke, hvad vi skal gøre med dem "
        "nu, fordi de også var der og vil tale om noget af det."},
       {"de",
        "Ja, ich glaube, dass das sehr gut ist, aber ich weiß nicht, was wir jetzt mit "
        "ihnen machen, weil sie auch da waren und über die Sache sprechen wollen."},
       {"el",
        "Ναι, νομίζω ότι αυτό είναι πολύ καλό, αλλά δεν ξέρω τι θα κάνουμε με τα παιδιά "
        "τώρα, γιατί ήταν και αυτά εκεί και θέλουν να μιλήσουν για το θέμα."},
       {"en",
        "Yes, I think that it is very good, but I don't know what we will do with them "
        "now, because they were there too and want to talk about the rest of it."},
       {"es",
        "Sí, creo que eso está muy bien, pero no sé qué vamos a hacer con ellos ahora, "
        "porque también estaban allí y quieren hablar de las cosas del día."},
       {"et",
        "Jah, ma arvan, et see on väga hea, aga ma ei tea, mida me nendega nüüd teeme, "
        "sest nad olid ka seal ja tahavad sellest rääkida."},
       {"fi",
        "Kyllä, minusta se on oikein hyvä, mutta en tiedä, mitä me nyt teemme heidän "
        "kanssaan, koska hekin olivat siellä ja haluavat puhua siitä."},
       {"fr",
        "Oui, je pense que c'est très bien, mais je ne sais pas ce qu'on va faire avec eux "
        "maintenant, parce qu'ils étaient là aussi et qu'ils veulent parler de la suite."},
       {"hr",
        "Da, mislim da je to vrlo dobro, ali ne znam što ćemo sada s njima, jer su i oni "
        "bili ondje i uvijek žele razgovarati o tome."},
       {"hu",
        "Igen, azt hiszem, hogy ez nagyon jó, de nem tudom, mit fogunk most csinálni "
        "velük, mert ők is ott voltak, és beszélni akarnak a dologról."},
       {"it",
        "Sì, penso che questo sia molto bello, ma non so cosa faremo con loro adesso, "
        "perché c'erano anche loro e vogliono parlare di tutto il resto."},
       {"lt",
        "Taip, aš manau, kad tai yra labai gerai, bet nežinau, ką mes dabar su jais "
        "darysime, nes jie irgi ten buvo ir nori apie tai kalbėti."},
       {"lv",
        "Jā, es domāju, ka tas ir ļoti labi, bet es nezinu, ko mēs tagad ar viņiem "
        "darīsim, jo viņi arī tur bija un grib par to runāt."},
       {"mt",
        "Iva, naħseb li dan huwa tajjeb ħafna, imma ma nafx x'se nagħmlu magħhom issa, "
        "għax huma kienu hemm ukoll u jridu jitkellmu dwar il-bqija."},
       {"nl",
        "Ja, ik denk dat het heel goed is, maar ik weet niet wat we nu met hen gaan doen, "
        "omdat zij er ook waren en over de rest van de dag willen praten."},
       {"pl",
        "Tak, myślę, że to jest bardzo dobre, ale nie wiem, co teraz z nimi zrobimy, bo "
        "oni też tam byli i chcą się o tym dowiedzieć."},
       {"pt",
        "Sim, eu acho que isso é muito bom, mas não sei o que vamos fazer com eles agora, "
        "porque também estavam lá e querem falar das coisas do dia."},
       {"ro",
        "Da, cred că este foarte bine, dar nu știu ce vom face cu ei acum, pentru că au "
        "fost și ei acolo și vor să vorbească despre asta."},
       {"ru",
        "Да, я думаю, что это очень хорошо, но не знаю, что мы теперь будем с ними делать, "
        "потому что они тоже там были и хотят об этом поговорить."},
       {"sk",
        "Áno, myslím si, že je to veľmi dobré, ale neviem, čo s nimi teraz budeme robiť, "
        "pretože tam boli tiež a chcú sa o tom rozprávať."},
       {"sl",
        "Ja, mislim, da je to zelo dobro, ampak ne vem, kaj bomo zdaj naredili z njimi, "
        "ker so bili tudi oni tam in se želijo pogovoriti o tem."},
       {"sv",
        "Ja, jag tror att det är mycket bra, men jag vet inte vad vi ska göra med dem nu, "
        "eftersom de också var där och vill prata om något av det."},
       {"uk",
        "Так, я думаю, що це дуже добре, але не знаю, що ми тепер будемо з ними робити, бо "
        "вони також були там і хочуть про це поговорити."}});
  return kSamples;
}

}  // namespace pinna::text
