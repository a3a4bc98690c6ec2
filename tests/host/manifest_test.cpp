#include "pinna/manifest.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/json.hpp"
#include "base/strings.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class Manifest : public testing::Test {
 protected:
  std::vector<ManifestRow> read(const std::string& name, std::string_view content) {
    std::vector<ManifestRow> rows;
    ManifestReader reader(scratch_.write(name, content), {}, options_);
    while (auto row = reader.next()) rows.push_back(*row);
    warnings_ = reader.warnings();
    return rows;
  }

  // Each row as id|path|offset|duration|language|text, or as !line.
  std::string digest(const std::string& name, std::string_view content) {
    std::string all;
    for (const ManifestRow& row : read(name, content)) {
      all += row.fault ? concat('!', row.line, '\n')
                       : concat(row.id, '|', row.path.lexically_relative(scratch_.path()).string(),
                                '|', row.offset.value_or(-1), '|', row.duration.value_or(-1), '|',
                                row.language, '|', row.text.value_or("-"), '\n');
    }
    return all;
  }

  std::string fault(const std::string& name, std::string_view content) {
    return read(name, content).at(0).fault.value_or(Error({}, "none")).what();
  }

  Scratch scratch_;
  ManifestOptions options_;
  std::vector<std::string> warnings_;
};

TEST_F(Manifest, ARegionIsKeptApartFromTheLanguageAndTheKey) {
  const auto rows = read("a.csv", "path,language\na.wav,zh-TW\na.wav,zh\n");
  EXPECT_EQ(rows.at(0).language, "zh");
  EXPECT_EQ(rows.at(0).locale, "zh-tw");
  EXPECT_EQ(rows.at(0).key, rows.at(1).key);
}

TEST_F(Manifest, AChannelIsANumberFromOneAndPartOfTheKey) {
  const auto rows = read("a.csv", "path,channel\na.wav,2\na.wav,\na.wav,2nd\na.wav,0\n");
  EXPECT_EQ(rows.at(0).channel, 2);
  EXPECT_NE(rows.at(0).key, rows.at(1).key);
  for (const int other : {2, 3}) EXPECT_EQ(rows.at(other).key, rows.at(1).key);
}

TEST_F(Manifest, ReadsTheSameRowsHoweverTheyWereSaved) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"m.jsonl",
       R"({"id":1,"audio_filepath":"a/x.wav","offset":1.5,"duration":2,"language":"de","text":"Ja, \"so\""})"
       "\n"
       R"({"id":"2","audio_filepath":"y z.wav","offset":null,"duration":0,"text":""})"},
      {"m.json",
       "\xEF\xBB\xBF\r\n"
       R"({"id":"1","audio":"a\\x.wav","offset":"1.5","duration":2.0,"lang":"DE","text":"Ja, \"so\""})"
       "\r\n \r\n\xEF\xBB\xBF"
       R"({"id":2,"path":"y z.wav","text":""})"
       "\r\n"},
      {"m.csv",
       "id,path,offset,duration,language,text\n1,a/x.wav,1.5,2,de,\"Ja, \"\"so\"\"\"\n2,y z.wav"},
      {"m.CSV",
       "\xEF\xBB\xBFsep=;\r\nCalls;;\r\n\r\nID;Audio File;Offset;Duration;Language;Text;\r\n"
       "1;a\\x.wav;1,500;0:00:02;de-DE;\"Ja, \"\"so\"\"\";\r\n;;;;;;\r\n"
       "ID;Audio File;Offset;Duration;Language;Text;\r\n2;y z.wav;;;;;\r\n"},
      {"m.csv",
       "id, file, offset, duration, lang, text\r1, a/x.wav , \"1,5\", 2, de, \"Ja, "
       "\"\"so\"\"\"\r2, y z.wav\r"},
      {"m.txt",
       "id\twav\toffset\tduration\tlanguage\tsentence\n1\ta/x.wav\t1.5\t2\tde\tJa, \"so\"\n2\ty "
       "z.wav\t\t\t\t\n"}};
  for (const auto& [name, content] : files) {
    EXPECT_EQ(digest(name, content), "1|a/x.wav|1.5|2|de|Ja, \"so\"\n2|y z.wav|-1|-1||\n")
        << content;
  }
}

TEST_F(Manifest, ReadsListsAndKaldiFiles) {
  EXPECT_EQ(digest("list", "# calls\r\n\"a\\b c.wav\"\r\n\r\n  d,e.mp3  \r\n"),
            "|a/b c.wav|-1|-1||-\n|d,e.mp3|-1|-1||-\n");
  EXPECT_EQ(digest("one.csv", "path\nd,e.mp3\n"), "|d,e.mp3|-1|-1||-\n");
  EXPECT_EQ(digest("wav.scp", "u1\t a b.wav\nu2 sox a.wav -t wav - |\nu3\nu4 a.ark:12\nu5 c.wav"),
            "u1|a b.wav|-1|-1||-\n!2\n!3\n!4\nu5|c.wav|-1|-1||-\n");
  EXPECT_THAT(fault("wav.scp", "u cat a.wav | "), testing::HasSubstr("line 1: it is a command"));
  EXPECT_EQ(read("list.txt", "/x/a.wav").at(0).path, "/x/a.wav");
}

TEST_F(Manifest, ACellMayHoldLineBreaksButAStrayQuoteSwallowsNoRow) {
  EXPECT_EQ(digest("m.csv", "path,text\r\na,\"x\r\n\r\ny, z\"\r\nb,\"open\r\nc,\"d\"\r\ne,f,g"),
            "|a|-1|-1||x\n\ny, z\n|b|-1|-1||\"open\n|c|-1|-1||d\n!7\n");
  EXPECT_EQ(digest("m.tsv", "path\ttext\na\t\"Hello\nb\tworld\"\nc\t\"So\" she said\n"),
            "|a|-1|-1||\"Hello\n|b|-1|-1||world\"\n|c|-1|-1||\"So\" she said\n");
}

TEST_F(Manifest, ABadRowFailsAloneAndNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {R"({"path":"a)", "not JSON"},
      {"[1, 2]", "no JSON object"},
      {R"({"text":"a"})", "audio_filepath"},
      {R"({"path":3})", "must be text"},
      {R"({"path":"a\u0000b"})", "no path"},
      {R"({"path":"a","offset":-1})", "\"offset\" must be a time"},
      {R"({"path":"a","duration":"1:30"})", "\"duration\" must be a time"},
      {R"({"path":"a","duration":"nan"})", "\"duration\" must be a time"},
      {R"({"path":"a","duration":"1,500"})", "ambiguous"},
      {"{\"path\":\"caf\xE9\"}", "UTF-8"},
      {R"({"path":"a","x":)" + std::string(5000, '['), "nested"},
      {R"({"path":")" + std::string(5 << 20, 'a') + "\"}", "longer than 4 MiB"}};
  for (const auto& [row, cause] : rows) {
    EXPECT_THAT(fault("m.jsonl", '\n' + row),
                testing::AllOf(testing::HasSubstr("line 2"), testing::HasSubstr(cause)));
    EXPECT_EQ(digest("m.jsonl", row + "\n{\"path\":\"b\"}"), "!1\n|b|-1|-1||-\n");
  }
  EXPECT_THAT(fault("m.csv", "path,text\na,caf\xE9"), testing::HasSubstr("UTF-8"));
}

TEST_F(Manifest, RefusesWhatIsNoManifest) {
  using namespace std::string_literals;
  const auto refusal = [&](const char* name, const std::string& content, const char* cause) {
    EXPECT_THAT([&] { read(name, content); }, fails_with(ErrorCode::invalid_argument, cause));
  };
  refusal("m.csv", "a.wav,hello\n", "no header");
  refusal("m.json", "[\n {\"path\": \"a\"}\n]", "one whole object on each line");
  refusal("m.xlsx", "PK\3\4\0\0"s, "not text");
  refusal("m.txt", "\xFF\xFE\0\xDC"s, "UTF-16");
}

TEST_F(Manifest, KeepsEveryFieldAndAKeyThatOtherFieldsLeaveAlone) {
  EXPECT_EQ(read("m.csv", "path,n,n,,\na,007,b,c,").at(0).fields,
            R"({"path":"a","n":"007","n_3":"b","column_4":"c"})");
  const auto rows = read("m.jsonl", R"({"id":"u","path":"a.wav","offset":1.5}
{"text":"x","offset":1.50,"path":"a.wav","id":"u"}
{"id":"u","path":"a.wav","offset":2.5})");
  EXPECT_EQ(rows[0].key, 0xe899e9556e45a70bU) << "stored results hold this";
  EXPECT_EQ(rows[1].key, rows[0].key);
  EXPECT_NE(rows[2].key, rows[0].key);
}

TEST_F(Manifest, WalksAFolderInOrderWithKeysThatItsSpellingLeavesAlone) {
  for (const char* name : {"in/b.WAV", "in/a/z.mp3", "in/notes.txt", "in/._b.wav", "in/c.ogg"}) {
    scratch_.write(name, "");
  }
  ::mkfifo((scratch_ / "in/pipe.wav").c_str(), 0600);
  ManifestReader plain(scratch_ / "in");
  ManifestReader roundabout(scratch_ / "in/a/../");
  for (const char* name : {"in/a/z.mp3", "in/b.WAV", "in/c.ogg"}) {
    const ManifestRow row = plain.next().value_or(ManifestRow());
    EXPECT_EQ(row.path, scratch_ / name);
    EXPECT_EQ(row.key, roundabout.next().value_or(ManifestRow()).key);
  }
  EXPECT_FALSE(plain.next());
  EXPECT_THAT(plain.warnings(), testing::ElementsAre(testing::ContainsRegex(
                                    "passed over 2 files .*txt: 1, pipes or devices: 1")));
}

TEST_F(Manifest, ReadsExcelsUnicodeTextInEitherByteOrder) {
  // The clef's two halves lie in different blocks of the reader.
  const std::u16string start = u"\uFEFFpath\ttext\r\né.wav\t";
  const std::string filler(32767 - start.size(), 'a');
  const std::u16string text = start + std::u16string(filler.size(), 'a') + u"𝄞\r\n";
  std::string bytes(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  EXPECT_EQ(digest("m.txt", bytes), "|é.wav|-1|-1||" + filler + "𝄞\n");
  for (std::size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  EXPECT_EQ(digest("m.txt", bytes), "|é.wav|-1|-1||" + filler + "𝄞\n");
}

TEST_F(Manifest, ReadsABareColumnOfPaths) {
  EXPECT_EQ(digest("m.csv", "a.wav\r\n\"b, c.mp3\"\r\n"), "|a.wav|-1|-1||-\n|b, c.mp3|-1|-1||-\n");
}

TEST_F(Manifest, FindsOneRootForAllRowsAndKeepsItOutOfTheKeys) {
  const std::string table = "path\tsentence\tlocale\na.mp3\tJa\tde\nb.mp3\tNein\tde\n";
  const std::uint64_t key = read("cv/test.tsv", "path\na.mp3\n").at(0).key;
  scratch_.write("cv/clips/a.mp3", "");
  scratch_.write("work/a.mp3", "");
  scratch_.write("work/b.mp3", "");
  const fs::path before = fs::current_path();
  fs::current_path(scratch_ / "work");
  EXPECT_EQ(digest("cv/test.tsv", table),
            "|cv/clips/a.mp3|-1|-1||Ja\n|cv/clips/b.mp3|-1|-1||Nein\n");
  EXPECT_EQ(read("elsewhere/m.tsv", table).at(1).path, "b.mp3");
  fs::current_path(before);
  options_.audio_root = scratch_ / "work";
  const ManifestRow row = read("cv/test.tsv", table).at(0);
  EXPECT_EQ(row.path, scratch_ / "work/a.mp3");
  EXPECT_EQ(row.locale, "de");
  EXPECT_EQ(row.key, key);
}

TEST_F(Manifest, ReadsAKaldiDataFolder) {
  scratch_.write("wav.scp", "r1 flac -c -d -s a.flac |\nr2 b.wav\n");
  scratch_.write("text", "u1 SO IT IS\nu2\n");
  const std::string segments = "u1 r1 1.5 4\nu2 r2 3 -1\nu3 r9 0 1\nu4 r1 2 1\n";
  EXPECT_EQ(digest("segments", segments), "u1|a.flac|1.5|2.5||SO IT IS\nu2|b.wav|3|-1||\n!3\n!4\n");
  EXPECT_EQ(ManifestReader(scratch_.path()).next().value_or(ManifestRow()).id, "u1");
  EXPECT_EQ(digest("wav.scp", "r2 b.wav\n"), "r2|b.wav|-1|-1||-\n");
  EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("taken whole")));
}

TEST_F(Manifest, AKaldiFoldersSegmentsAreItsRowsBesideItsAudio) {
  scratch_.write("a.wav", "");
  scratch_.write("wav.scp", "r1 a.wav\n");
  scratch_.write("segments", "u1 r1 2 -1.000\n");
  const ManifestRow row = ManifestReader(scratch_.path()).next().value_or(ManifestRow());
  EXPECT_TRUE(row.id == "u1" && row.offset == 2 && !row.duration && !row.may_be_cut);
}

TEST_F(Manifest, StartAndEndChooseThePartUnlessToldOtherwise) {
  const std::string table = "path,start,end\na.wav,1.5,4\na.wav,4,2\n";
  EXPECT_EQ(digest("m.csv", table), "|a.wav|1.5|2.5||-\n!3\n");
  EXPECT_TRUE(read("m.csv", table).at(0).may_be_cut);
  EXPECT_EQ(digest("m.csv", "path,offset,start,end\na.wav,1,7,9\n"), "|a.wav|1|-1||-\n");
  options_.use_start_end = true;
  EXPECT_FALSE(read("m.csv", table).at(0).may_be_cut);
  options_.use_start_end = false;
  EXPECT_EQ(digest("m.csv", table), "|a.wav|-1|-1||-\n|a.wav|-1|-1||-\n");
}

TEST_F(Manifest, ADateOrNoValueIsNoStart) {
  for (const char* times :
       {"2024-03-01 09:15:00,1/3/2024 09:20", "1709284500,1709284800", "NA,nan", ",-1"})
    EXPECT_EQ(digest("m.csv", concat("path,start_time,end_time\na.wav,", times)),
              "|a.wav|-1|-1||-\n")
        << times;
  EXPECT_THAT(fault("m.csv", "path;start_ms\na.wav;4.000"), testing::HasSubstr("ambiguous"));
  EXPECT_THAT(fault("m.csv", "path,duration,start,stop\na.wav,9,0,48000"),
              testing::HasSubstr("--no-start-end"));
}

TEST_F(Manifest, AUnitInAHeaderIsUnderstoodOrRefused) {
  for (const char* table : {"Offset (s),Duration (s)\na.wav,90,30",
                            "start_ms,endMs\na.wav,90000,120000", "offset,end\na.wav,90,120",
                            "Start（s）,End（s）\na.wav,90,120", "onset,offset\na.wav,90,120",
                            "Begin Time - ss.msec,End Time - ss.msec\na.wav,90.000,120.000",
                            "Start (mm:ss),End (mm:ss)\na.wav,1:30,2:00.0",
                            "duration,start,stop\na.wav,30,1440000,1920000",
                            "Start Time [min],Stop (in minutes)\na.wav,1.5,2",
                            "Begin (hh:mm:ss),duration_sec,start_date\na.wav,0:01:30,30,Monday",
                            "stops,start_frame,start,endS,duration_frames\na.wav,2,7,90,120,9"}) {
    EXPECT_EQ(digest("m.csv", concat("path,", table)), "|a.wav|90|30||-\n") << table;
  }
  for (const char* name : {"start_sample", "Start (ticks)", "Begin Time - PAL"}) {
    EXPECT_THAT(fault("m.csv", concat("path,", name, "\na.wav,5")),
                testing::ContainsRegex("no known unit.*--no-start-end"));
  }
}

}  // namespace
}  // namespace pinna::test
