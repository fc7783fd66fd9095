//===- RewriteCacheTest.cpp - Tests of the cache --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Notation.h"
#include "passes/Superoptimize/NormalWindow.h"
#include "passes/Superoptimize/Superoptimizer.h"

#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

using namespace espalier;
using namespace espalier::superopt;

static std::string getNormalKey(const Window &window) {
  return RewriteCache::getKey({NormalWindow(window).get()});
}

TEST(RewriteCacheTest, KeysLeaveOutAccidents) {
  Window window = parseWindow("left a! @ &x + down b! !b", 3);
  Window other = parseWindow("&y", 4);
  other.code = parseCode("&y up a! @ &x + right b! !b");
  other.code.erase(other.code.begin());
  other.known[regR + 2] = Facts::constant(7);
  other.live.ram.set(5);
  EXPECT_EQ(NormalWindow(other).restore(NormalWindow(window).get().code),
            other.code);
  // Beneath three cells that the window passes over, the depth is an accident.
  EXPECT_EQ(getNormalKey(parseWindow("left a! @ +", 4)),
            getNormalKey(parseWindow("down a! @ +", 5)));
  EXPECT_NE(getNormalKey(parseWindow("left +", 1)),
            getNormalKey(parseWindow("down +", 1)));
}

TEST(RewriteCacheTest, AWrongAnswerIsNotBelieved) {
  llvm::SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("espalier-cache", folder));
  const ga144::NodeProgram original =
      parseNode("@b @b over and - 1 + + !b jump>warm");
  auto optimize = [&] {
    ga144::NodeProgram node = original;
    RewriteCache cache(folder);
    Statistics statistics = llvm::cantFail(superoptimize(node, {}, cache));
    return std::pair(statistics, ga144::getPackedSize(node));
  };
  EXPECT_LT(optimize().second, ga144::getPackedSize(original));

  // Each entry now says, with a good checksum, that `@b !b` will do.
  CacheStore store(folder, "ga144");
  WordWriter forgery;
  forgery.add(0, 0, 0, 0, 0, 0, true, Opcode::FetchB, ga144::noLabel, 0,
              Opcode::StoreB, ga144::noLabel, 0);
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(folder + "/ga144", error), end;
       !error && file != end; file.increment(error))
    store.write(llvm::StringRef(file->path()).rsplit('/').second.str(),
                forgery.bytes);

  auto [statistics, words] = optimize();
  EXPECT_GT(statistics.fromDisk, 0U);
  EXPECT_GT(statistics.refuted, 0U);
  EXPECT_GT(words, 2U);
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}
