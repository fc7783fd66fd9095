//===- RewriteCache.cpp - Answers that are already known ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RewriteCache.h"

#include "llvm/Support/DataExtractor.h"

using namespace espalier;
using namespace espalier::superopt;

/// Raise it when the format, or any decision of a search, changes.
constexpr unsigned rewriteVersion = 1;
/// A fruitless search with less work than this is as quick as a file.
constexpr unsigned minStoredWork = 5000;

static void writeCode(WordWriter &out, CodeRef code) {
  for (auto [opcode, literal] : code)
    out.add(opcode, literal.label, literal.offset);
}

std::string RewriteCache::getKey(const Query &query) {
  const Window &window = query.window;
  WordWriter key;
  key.add(rewriteVersion, query.goal, query.method, query.budget, query.seed,
          query.seed >> 32);
  uint64_t ram = window.live.ram.to_ullong();
  key.add(window.extended, window.start.slot, window.start.settled, ram,
          ram >> 32);
  key.addAll(window.nopsAfter);
  key.addAll(window.live.bits);
  for (auto [bits, range] : window.known)
    key.add(bits.zeros, bits.ones, range.min, range.max);
  for (Range range : window.ports)
    key.add(range.min, range.max);
  writeCode(key, window.code);
  return CacheStore::makeKey(key.bytes);
}

static std::string encodeAnswer(const Answer &answer) {
  WordWriter out;
  out.add(answer.outOfBudget, answer.lowerBound, answer.refuted, answer.unknown,
          answer.work, answer.work >> 32, answer.code.has_value());
  writeCode(out, answer.code.value_or(Code()));
  return std::move(out.bytes);
}

static Answer decodeAnswer(llvm::StringRef bytes) {
  llvm::DataExtractor in(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  uint64_t offset = 0;
  auto next = [&] { return in.getU32(&offset); };
  Answer answer = {.outOfBudget = next() != 0,
                   .lowerBound = next(),
                   .refuted = next(),
                   .unknown = next(),
                   .work = in.getU64(&offset)};
  if (next())
    answer.code.emplace();
  while (answer.code && in.isValidOffsetForDataOfSize(offset, sizeof(uint32_t)))
    answer.code->push_back({Opcode(next()), {next(), next()}});
  return answer;
}

RewriteCache::Entry RewriteCache::get(const std::string &key,
                                      const Query &query, Prover &prover) {
  {
    std::lock_guard lock(mutex);
    if (auto it = entries.find(key); it != entries.end())
      return it->second;
  }
  Entry entry;
  if (std::optional<std::string> bytes = store.read(key)) {
    entry = {decodeAnswer(*bytes), true};
  } else {
    entry.answer = search(query, prover);
    if (entry.answer.code || entry.answer.work >= minStoredWork)
      store.write(key, encodeAnswer(entry.answer));
  }
  std::lock_guard lock(mutex);
  return entries.try_emplace(key, std::move(entry)).first->second;
}
