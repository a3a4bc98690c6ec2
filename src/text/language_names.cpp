#include "text/language_names.hpp"

#include "base/strings.hpp"

namespace pinna::text {
namespace {

constexpr std::string_view kLanguageNames =
    ",afrikaans=af,albanian=sq,amharic=am,arabic=ar,armenian=hy,assamese=as,azerbaijani=az"
    ",bashkir=ba,basque=eu,belarusian=be,bengali=bn,bosnian=bs,breton=br,bulgarian=bg"
    ",burmese=my,cantonese=yue,castilian=es,catalan=ca,chinese=zh,croatian=hr,czech=cs"
    ",danish=da,dutch=nl,english=en,estonian=et,faroese=fo,finnish=fi,flemish=nl,french=fr"
    ",galician=gl,georgian=ka,german=de,greek=el,gujarati=gu,haitian=ht,haitian creole=ht"
    ",hausa=ha,hawaiian=haw,hebrew=he,hindi=hi,hungarian=hu,icelandic=is,indonesian=id"
    ",italian=it,japanese=ja,javanese=jw,kannada=kn,kazakh=kk,khmer=km,korean=ko,lao=lo"
    ",latin=la,latvian=lv,letzeburgesch=lb,lingala=ln,lithuanian=lt,luxembourgish=lb"
    ",macedonian=mk,malagasy=mg,malay=ms,malayalam=ml,maltese=mt,mandarin=zh,maori=mi"
    ",marathi=mr,moldavian=ro,moldovan=ro,mongolian=mn,myanmar=my,nepali=ne,norwegian=no"
    ",nynorsk=nn,occitan=oc,panjabi=pa,pashto=ps,persian=fa,polish=pl,portuguese=pt,punjabi=pa"
    ",pushto=ps,romanian=ro,russian=ru,sanskrit=sa,serbian=sr,shona=sn,sindhi=sd,sinhala=si"
    ",sinhalese=si,slovak=sk,slovenian=sl,somali=so,spanish=es,sundanese=su,swahili=sw"
    ",swedish=sv,filipino=tl,tagalog=tl,tajik=tg,tamil=ta,tatar=tt,telugu=te,thai=th,tibetan=bo,"
    "turkish=tr"
    ",turkmen=tk,ukrainian=uk,urdu=ur,uzbek=uz,valencian=ca,vietnamese=vi,welsh=cy,yiddish=yi"
    ",yoruba=yo";

constexpr std::string_view kOtherCodes =
    ",afr=af,alb=sq,amh=am,ara=ar,arm=hy,asm=as,aze=az,bak=ba,baq=eu,bel=be,ben=bn,bod=bo"
    ",bos=bs,bre=br,bul=bg,bur=my,cat=ca,ces=cs,chi=zh,cmn=zh,cym=cy,cze=cs,dan=da,deu=de"
    ",dut=nl,ell=el,eng=en,est=et,eus=eu,fao=fo,fas=fa,fil=tl,fin=fi,fra=fr,fre=fr,geo=ka"
    ",ger=de,glg=gl,gre=el,guj=gu,hat=ht,hau=ha,heb=he,hin=hi,hrv=hr,hun=hu,hye=hy,ice=is"
    ",ind=id,isl=is,ita=it,iw=he,jav=jw,jpn=ja,jv=jw,kan=kn,kat=ka,kaz=kk,khm=km,kor=ko,lao=lo"
    ",lat=la,lav=lv,lin=ln,lit=lt,ltz=lb,mac=mk,mal=ml,mao=mi,mar=mr,may=ms,mkd=mk,mlg=mg"
    ",mlt=mt,mon=mn,mri=mi,msa=ms,mya=my,nb=no,nep=ne,nld=nl,nno=nn,nob=no,nor=no,oci=oc,pan=pa"
    ",per=fa,pol=pl,por=pt,pus=ps,ron=ro,rum=ro,rus=ru,san=sa,sin=si,slk=sk,slo=sk,slv=sl"
    ",sna=sn,snd=sd,som=so,spa=es,sqi=sq,srp=sr,sun=su,swa=sw,swe=sv,tam=ta,tat=tt,tel=te"
    ",tgk=tg,tgl=tl,tha=th,tib=bo,tuk=tk,tur=tr,ukr=uk,urd=ur,uzb=uz,vie=vi,wel=cy,yid=yi"
    ",yor=yo,zho=zh";

std::string look_up(std::string_view table, std::string_view word) {
  const std::size_t found = table.find(concat(',', word, '='));
  if (found == std::string_view::npos) return std::string(word);
  const std::string_view rest = table.substr(found + word.size() + 2);
  return std::string(rest.substr(0, rest.find(',')));
}

}  // namespace

std::string code_for_name(std::string_view name) {
  return look_up(kLanguageNames, name);
}

std::string canonical_code(std::string_view code) {
  return look_up(kOtherCodes, code);
}

bool is_canonical_code(std::string_view code) {
  return concat(kLanguageNames, ',').find(concat('=', code, ',')) != std::string::npos;
}

}  // namespace pinna::text
