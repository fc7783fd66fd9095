//===- StreamsTest.cpp - Tests of the number streams ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Host/Streams.h"

#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace espalier::host;

/// Reads all of `text` as integers of `width` bits, or as doubles if it is 0,
/// and prints them followed by any complaint.
static std::string echo(StringRef text, unsigned width = 18) {
  InputStream input(text.str());
  std::string result;
  raw_string_ostream os(result);
  OutputStream output(os);
  while (!input.getFailure()) {
    if (width == 0) {
      if (auto value = input.readFloat(APFloat::IEEEdouble()))
        output.writeFloat(*value);
    } else if (auto value = input.readInteger(width)) {
      output.writeInteger(*value);
    }
  }
  std::ranges::replace(result, '\n', ' ');
  if (!input.isExhausted())
    os << input.getFailure()->line << ':' << input.getFailure()->column << ": "
       << input.getFailure()->text;
  return result;
}

static std::string echoFloats(StringRef text) { return echo(text, 0); }

#define EXPECT_STARTS(actual, prefix)                                          \
  EXPECT_EQ((actual).substr(0, StringRef(prefix).size()), prefix)

TEST(HostStreams, AcceptsEveryLayout) {
  for (StringRef text :
       {"1 2 3", "1\n2\n3\n", "1\r\n2\r\n\r\n3", "1\r2\r3", "1,2,3",
        "1, 2 ,3,\n", "\xEF\xBB\xBF 1\t2\t3", "# größe, 1,5\n1 2 # x\n3#",
        "1,2\n,,\n3,,\n", "1;2; 3;\n;;\n", R"("1","2";"3")", "#Note!\n1 2 3"})
    EXPECT_EQ(echo(text), "1 2 3 ") << text.str();
}

TEST(HostStreams, AcceptsEverySpellingOfAnInteger) {
  EXPECT_EQ(echo("+5 5.0 5. 1E3 .5e1 2500e-2 0x1F -0X10 010 -0 0e99999999999"),
            "5 5 5 1000 5 25 31 -16 10 0 0 ");
  EXPECT_EQ(echo("9007199254740993.0", 64), "9007199254740993 ");
  EXPECT_EQ(echo("-1e30", 128), "-1000000000000000000000000000000 ");
}

TEST(HostStreams, TakesTheSignedAndUnsignedRange) {
  EXPECT_EQ(echo("-128 255 0xff", 8), "-128 -1 -1 ");
  EXPECT_EQ(echo("0 1 -1", 1), "0 1 1 ");
  EXPECT_EQ(echo("1\r\n 256", 8),
            "1 2:2: '256' is out of range for i8, which takes -128 to 255");
  EXPECT_STARTS(echo("-129", 8), "1:1: '-129' is out of range");
  EXPECT_STARTS(echo("1e99999999999999999999"), "1:1: '1e9");
  EXPECT_STARTS(echoFloats("1e309"), "1:1: '1e309' is out of range");
}

TEST(HostStreams, NamesWhatIsNotANumber) {
  EXPECT_STARTS(echo("1.5"), "1:1: '1.5' is not a whole number");
  EXPECT_STARTS(echo("nan"), "1:1: 'nan' is not a whole number");
  EXPECT_EQ(echo("x,y\n1,2"), "1:1: 'x' is not a number; if this line is a "
                              "header, start it with '#'");
  EXPECT_STARTS(echo("1\n#N/A\n3"), "1 2:1: '#N/A' is not a number; it is a");
  EXPECT_STARTS(echo("1,#DIV/0!,3"), "1 1:3: '#DIV/0!' is not a number");
  EXPECT_TRUE(StringRef(echo("\u22122")).contains("use only ASCII"));
  EXPECT_STARTS(echo("1,,2"), "1:3: a number is missing");
  EXPECT_STARTS(echo("\xFF\xFE\x31"), "1:1: the input is UTF-16");
  for (std::string text : {"-", ".", "1e", "0x", "1_0", "--1", "1.2.3", "5%"})
    EXPECT_EQ(echoFloats("0 " + text), "0 1:3: '" + text + "' is not a number");
}

TEST(HostStreams, RefusesCommasThatMayBeInsideANumber) {
  EXPECT_STARTS(echoFloats("1,5"), "1:1: '1,5' is ambiguous");
  EXPECT_STARTS(echoFloats("1,234.5"), "1:1: '1,234.5' is ambiguous");
  EXPECT_STARTS(echoFloats("1,5;2,5"), "1:1: '1,5' is ambiguous");
  EXPECT_STARTS(echo("1,5;"), "1:1: '1,5' is ambiguous");
  EXPECT_STARTS(echo("7 1,5"), "1:3: '1,5' is ambiguous");
  EXPECT_STARTS(echo("1,000"), "1:1: '1,000' is ambiguous");
  EXPECT_EQ(echo("100,200\n1,2, 3,4"), "100 200 1 2 3 4 ");
  EXPECT_EQ(echoFloats("1.5,2\n1, 5\n1,2,3"), "1.5 2 1 5 1 2 3 ");
}

TEST(HostStreams, FloatsReadBackExactly) {
  EXPECT_EQ(echoFloats(".5 +1E3 0x10 -0.0 0.1 -Inf NaN 5e-324"),
            "0.5 1000 16 -0 0.1 -inf nan 5e-324 ");
  std::mt19937_64 random(1);
  for (const fltSemantics *semantics :
       {&APFloat::IEEEhalf(), &APFloat::IEEEsingle(), &APFloat::IEEEdouble(),
        &APFloat::IEEEquad()}) {
    for (int trial = 0; trial < 200; ++trial) {
      APFloat value(*semantics, APInt(APFloat::getSizeInBits(*semantics),
                                      ArrayRef<uint64_t>{random(), random()}));
      if (value.isNaN())
        continue;
      std::string text;
      raw_string_ostream os(text);
      OutputStream(os).writeFloat(value);
      std::optional<APFloat> again = InputStream(text).readFloat(*semantics);
      EXPECT_TRUE(again && again->bitwiseIsEqual(value)) << text;
    }
  }
}

TEST(HostStreams, ReportsShortAndLeftoverInput) {
  InputStream input("1\n2\n", "data.in");
  ASSERT_TRUE(input.readInteger(8));
  std::optional<Message> leftover = input.findLeftover();
  ASSERT_TRUE(leftover);
  EXPECT_EQ(leftover->file, "data.in");
  EXPECT_EQ(leftover->line, 2U);

  input.rewind();
  EXPECT_EQ(input.readInteger(8), APInt(8, 1));
  EXPECT_EQ(input.readInteger(8), APInt(8, 2));
  EXPECT_FALSE(input.readInteger(8));
  EXPECT_TRUE(input.isExhausted());
  EXPECT_EQ(input.getFailure()->text,
            "the input ends after 2 numbers, but the program reads more");
  EXPECT_FALSE(input.findLeftover());
}
