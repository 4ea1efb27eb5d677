// The benchmark's shapes: users' lists, random ones, and the bytes that their floor counts.
#include <harness/harness.hpp>
#include <harness/random_problems.hpp>

#include <bench/csv.hpp>
#include <bench/shape_list.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <set>

using namespace tests;
using namespace std::string_literals;

namespace {

std::string spelled(const std::vector<bench::Case>& cases) {
  std::string text;
  for (const bench::Case& shape : cases) {
    text += "<" + shape.family + ">" + to_text(shape.layout.extents);
  }
  return text;
}

std::string utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char letter : ascii) {
    bytes += {letter, '\0'};
  }
  return bytes;
}

} // namespace

TEST_CASE("A list of shapes reads the same however a spreadsheet saved it", "[shapes]") {
  const std::string file = GENERATE(
      "family,outer,length,inner\nice,1,1048576,2\nsea,30,1024,1\n"s,
      "\xef\xbb\xbf"
      "Family,Outer,Length,Inner\r\nice,1,\"1,048,576\",2\r\n,,,\r\nsea,30,\"1,024\",1"s,
      "name,outer,length,inner\nice,1,1048576,2\nsea,30,1024,1\nTotal,31,1049600,3\n"s,
      "name,outer,length,inner\nice,1,1048576,2\nSubtotal:,,,2\nsea,30,1024,1\n\nGRAND TOTAL,,,3\n"s,
      "sep=;\rfamily;outer;length;inner;;\rice;1;1.048.576;2,00;;\rsea;3,00E+01;1 024;1;;\r"s,
      "My shapes, March,,\n\n inner , note, length, name, outer\n2.0, \"a, \"\"b\"\"\nc\", 1048576, ice, 1\n# old\n1,,1024,\"sea\",30\n"s,
      utf16("family\touter\tlength\tinner\r\nice\t1\t1048576\t2\r\nsea\t30\t1024\t1\r\n"));
  CHECK(spelled(bench::parse_shape_list(file)) == "<ice>(1, 1048576, 2)<sea>(30, 1024, 1)");
}

TEST_CASE("A bad list of shapes is refused with the line and the cause", "[shapes]") {
  const auto [rows, message] = GENERATE(table<std::string, std::string>(
      {{"a,1,2.5,1", "line 2: length '2.5' is not a positive whole number"},
       {"a,1,2,1\n\nb,0,2,1", "line 4: outer '0' is not a positive whole number"},
       {"a,1,2", "line 2: inner '' is not a positive whole number"},
       {"a,1,1.05E+06,1", "line 2: length '1.05E+06' may have been rounded: write all its digits"},
       {"a,1,2.000,1", "line 2: length '2.000' could be 2 or 2000: write it in digits alone"},
       {"a,1,1,024,1",
        "line 2: it has more fields than the header: put quotes round one that holds a ','"},
       {"a,4294967296,4294967296,1", "line 2: length '4294967296' makes more than 2^50 elements"},
       {"a,1,1,99999999999999999999",
        "line 2: inner '99999999999999999999' makes more than 2^50 elements"},
       {"\"a,1,2,1", "line 2 opens a quote that is never closed"},
       {"", "line 1: no shape follows the header"}}));
  CHECK_REFUSED(bench::parse_shape_list("family,outer,length,inner\n" + rows), message);
  CHECK_REFUSED(bench::parse_shape_list("family,outer,length\na,1,2"),
                "line 1: the header has no column 'inner'");
  CHECK_REFUSED(bench::parse_shape_list("a,1,2,3"),
                "no line of it names the columns family, outer, length and inner");
}

TEST_CASE("A name stays text in the CSV, and comes back whole", "[shapes]") {
  const auto [name, field] =
      GENERATE(table<std::string, std::string>({{"rows", "rows"},
                                                {"=1+1", "'=1+1"},
                                                {"'-x", "''-x"},
                                                {"@a;=b", "\"'@a;=b\""},
                                                {"#1", "#1"},
                                                {"3\" pipe,\nbent", "\"3\"\" pipe,\nbent\""}}));
  CHECK(bench::text_field(name) == field);
  CHECK(bench::parse_shape_list("family,outer,length,inner\n" + field + ",1,2,3").front().family ==
        name);
}

TEST_CASE("The floor of a strided shape counts each sector that it touches once", "[shapes]") {
  RandomProblems random(3);
  for (int checked = 0; checked < 2000;) {
    const bench::Case shape{.layout = random.next(Type::f32, Op::sum, 1 << 12).input,
                            .offset = random.between(0, 40)};
    if (shape.layout.size() == shape.layout.last_offset() + 1 || shape.layout.size() == 0 ||
        std::ranges::any_of(shape.layout.strides,
                            [](std::int64_t stride) { return stride <= 0; })) {
      continue;
    }
    const std::int64_t bytes = std::int64_t{1} << random.between(0, 3);
    std::set<std::int64_t> sectors;
    for (std::int64_t position = 0; position < shape.layout.size(); ++position) {
      sectors.insert((shape.offset + shape.layout.offset(position)) * bytes / 32);
    }
    INFO(to_text(shape.layout.extents) << " by " << to_text(shape.layout.strides));
    CHECK(shape.bytes_touched(bytes) == 32 * std::ssize(sectors));
    ++checked;
  }
}

TEST_CASE("Random shapes depend on the seed alone, and come in every kind", "[shapes]") {
  const std::vector<bench::Case> cases = bench::random_cases(200, 5);
  CHECK(spelled(cases) == spelled(bench::random_cases(200, 5)));
  CHECK(spelled(cases) != spelled(bench::random_cases(200, 6)));
  std::map<std::string, int> kinds;
  for (const bench::Case& shape : cases) {
    const Layout& layout = shape.layout;
    CHECK((layout.size() >= 1 << 24 && layout.size() <= 1 << 27));
    CHECK(shape.form().outer * shape.form().length * shape.form().inner == layout.size());
    ++kinds[shape.family.substr(0, shape.family.find(' '))];
    kinds["left"] += layout.strides.front() < layout.strides.back() ? 1 : 0;
    kinds["misaligned"] += shape.offset % 4 != 0 ? 1 : 0;
    kinds["apart"] += shape.axes.back() - shape.axes.front() >= std::ssize(shape.axes) ? 1 : 0;
  }
  for (const std::string kind : {"dense", "padded", "halo", "left", "misaligned", "apart"}) {
    INFO(kind);
    CHECK(kinds[kind] >= 20);
  }
}
