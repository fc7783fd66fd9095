//===- Linker.cpp - Joins programs into an image --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Image.h"
#include "espalier/Target/Toolkit/Field.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
struct Definition {
  unsigned address = 0;
  /// None for a label.
  std::optional<Bank> bank;
  Origin origin = noOrigin;
};

/// Goes on after an error, with harmless values, and keeps the first.
class Linker {
public:
  explicit Linker(ArrayRef<Program> parts) : parts(parts) {}

  Expected<Image> run();

private:
  /// Which words of a bank have a use.
  struct BankMap {
    BitVector claimed = BitVector(bankWords);
    BitVector filled = BitVector(bankWords);
  };

  void keep(Error error) {
    if (failure)
      consumeError(std::move(error));
    else if (error)
      failure.emplace(std::move(error));
  }
  void fail(Origin origin, const Twine &message,
            std::vector<Remark> notes = {}) {
    keep(make_error<ProgramError>(origin, message, std::move(notes)));
  }
  BankMap &getMap(Bank bank, Origin origin);
  void define(const Program &part, SymbolId symbol, Definition definition);
  void checkMachine(const Program &part);
  void layOutCode();
  void placeBlock(const Program &part, DataBlock block);
  const Definition *resolve(const Program &part, Constant &constant,
                            Origin origin);
  void resolve(const Program &part, HostWord &word);
  void addInput(const Program &part, HostWord word);
  void linkField(const Program &part, Field &field, Bundle &bundle);

  ArrayRef<Program> parts;
  Image image;
  std::array<BankMap, maxProcessors * numSides> maps;
  StringMap<Definition> publicSymbols;
  DenseMap<std::pair<const Program *, SymbolId>, Definition> privateSymbols;
  std::optional<Error> failure;
};
} // namespace

static bool isPrivate(StringRef name) { return name.starts_with('.'); }

static std::string describeBank(Bank bank) {
  return formatv("the {0} bank of processor {1}", getName(bank.side),
                 unsigned(bank.processor));
}

static Origin getOrigin(const Program &part, const Bundle &bundle) {
  std::vector<Field> fields = getFields(part, bundle);
  return fields.empty() ? noOrigin : fields.front().origin;
}

Linker::BankMap &Linker::getMap(Bank bank, Origin origin) {
  if (bank.processor < image.machine.processors)
    return maps[bank.processor * numSides + unsigned(bank.side)];
  fail(origin, formatv("there is no processor {0}: the machine has {1}",
                       unsigned(bank.processor), image.machine.processors));
  return maps.front();
}

void Linker::define(const Program &part, SymbolId symbol,
                    Definition definition) {
  StringRef name = part.symbols[symbol];
  auto insert = [&](auto &table, const auto &key) {
    if (auto [first, isNew] = table.try_emplace(key, definition); !isNew)
      fail(definition.origin, "'" + name + "' is defined twice",
           {{first->second.origin, "this is the first definition"}});
  };
  if (isPrivate(name))
    insert(privateSymbols, std::pair(&part, symbol));
  else
    insert(publicSymbols, name);
}

void Linker::checkMachine(const Program &part) {
  for (const Machine::Parameter &parameter : Machine::getParameters())
    if (part.machine.*parameter.field != image.machine.*parameter.field)
      fail(part.code.empty() ? noOrigin : getOrigin(part, part.code.front()),
           formatv(
               "this code is for {0}={1}, but is linked with code for {0}={2}",
               parameter.name, part.machine.*parameter.field,
               image.machine.*parameter.field));
}

void Linker::layOutCode() {
  for (const Program &part : parts)
    for (const Bundle &bundle : part.code) {
      unsigned address = image.code.size();
      Bundle &placed = image.code.emplace_back();
      for (SymbolId label : bundle.labels) {
        define(part, label, {address, std::nullopt, getOrigin(part, bundle)});
        if (!isPrivate(part.symbols[label]))
          placed.labels.push_back(image.addSymbol(part.symbols[label]));
      }
    }
  if (image.code.empty())
    fail(noOrigin, "the program has no instructions");
  if (image.code.size() > controlStoreWords)
    fail(
        noOrigin,
        formatv(
            "the program has {0} instructions, but the control store holds {1}",
            image.code.size(), controlStoreWords));
}

/// The start of the first run of `size` clear bits.
static std::optional<unsigned> findRoom(const BitVector &claimed,
                                        unsigned size) {
  for (int start = claimed.find_first_unset(); start >= 0;) {
    int next = claimed.find_next(start);
    if ((next < 0 ? bankWords : next) - start >= size)
      return start;
    start = next < 0 ? next : claimed.find_next_unset(next);
  }
  return std::nullopt;
}

void Linker::placeBlock(const Program &part, DataBlock block) {
  BankMap &map = getMap(block.bank, block.origin);
  if (block.words.size() > block.size)
    return fail(block.origin, formatv("a block of {0} words cannot hold {1}",
                                      block.size, block.words.size()));
  if (!block.address)
    block.address = findRoom(map.claimed, block.size);
  if (!block.address || uint64_t(*block.address) + block.size > bankWords)
    return fail(block.origin, formatv("{0} has no room for these {1} words; it "
                                      "holds {2}, and {3} are taken",
                                      describeBank(block.bank), block.size,
                                      bankWords, map.claimed.count()));
  unsigned start = *block.address;
  if (int word = map.claimed.find_first_in(start, start + block.size);
      word >= 0)
    return fail(block.origin, formatv("word {0} of {1} is in two blocks", word,
                                      describeBank(block.bank)));
  map.claimed.set(start, start + block.size);
  map.filled.set(start, start + block.words.size());
  if (block.symbol != noSymbol)
    define(part, std::exchange(block.symbol, noSymbol),
           {start, block.bank, block.origin});
  image.data.push_back(std::move(block));
}

const Definition *Linker::resolve(const Program &part, Constant &constant,
                                  Origin origin) {
  if (constant.symbol == noSymbol)
    return nullptr;
  SymbolId symbol = std::exchange(constant.symbol, noSymbol);
  StringRef name = part.symbols[symbol];
  auto find = [](const auto &table, const auto &key) {
    auto found = table.find(key);
    return found == table.end() ? nullptr : &found->second;
  };
  const Definition *definition =
      isPrivate(name) ? find(privateSymbols, std::pair(&part, symbol))
                      : find(publicSymbols, name);
  if (definition)
    constant.offset = std::min<int64_t>(
        int64_t(constant.offset) + definition->address, INT32_MAX);
  else
    fail(origin,
         "'" + name +
             "' is not defined here, nor in any code that is linked with this");
  return definition;
}

void Linker::resolve(const Program &part, HostWord &word) {
  const Format &format = part.formats[word.format];
  word.format = image.getFormat(format);
  if (format.kind == Format::Kind::Text) {
    word.place = {};
    return;
  }
  Constant &address = word.place.address;
  getMap(word.place.bank, word.origin);
  if (const Definition *block = resolve(part, address, word.origin);
      block && block->bank != word.place.bank)
    fail(word.origin, "this symbol is not in " + describeBank(word.place.bank));
  if (unsigned(address.offset) >= bankWords)
    fail(word.origin, formatv("address {0} is outside the bank",
                              std::exchange(address.offset, 0)));
}

void Linker::addInput(const Program &part, HostWord word) {
  resolve(part, word);
  if (image.formats[word.format].kind == Format::Kind::Text)
    return fail(word.origin, "an input needs a type of number");
  BitVector &filled = getMap(word.place.bank, word.origin).filled;
  unsigned address = word.place.address.offset;
  if (filled.test(address))
    fail(word.origin, formatv("word {0} of {1} already has contents", address,
                              describeBank(word.place.bank)));
  filled.set(address);
  image.inputs.push_back(word);
}

void Linker::linkField(const Program &part, Field &field, Bundle &bundle) {
  bool isControl = lookupSlot(field.mnemonic) == Slot::Control;
  Bank bank{uint8_t(field.processor), field.side};
  for (Operand &operand : field.operands) {
    const Definition *target = resolve(part, operand.value, field.origin);
    if (isControl && target && target->bank)
      fail(field.origin, "'" + field.mnemonic + "' needs a label, not data");
    else if (isControl && unsigned(operand.value.offset) >= image.code.size())
      fail(field.origin, formatv("there is no instruction at address {0}",
                                 operand.value.offset));
    else if (!isControl && target && target->bank != bank)
      fail(field.origin, "this symbol is not in " + describeBank(bank),
           {{target->origin, "it is defined here"}});
  }
  if (field.failure)
    for (HostWord &word : field.failure->details)
      resolve(part, word);
  keep(addField(image, bundle, field));
}

Expected<Image> Linker::run() {
  image.machine = parts.front().machine;
  for (const Program &part : parts)
    checkMachine(part);
  layOutCode();
  for (bool isFixed : {true, false})
    for (const Program &part : parts)
      for (const DataBlock &block : part.data)
        if (block.address.has_value() == isFixed)
          placeBlock(part, block);

  auto next = image.code.begin();
  for (const Program &part : parts) {
    image.endsWithInput |= part.endsWithInput;
    for (const HostWord &word : part.inputs)
      addInput(part, word);
    for (const HostWord &word : part.outputs)
      resolve(part, image.outputs.emplace_back(word));
    for (const Bundle &bundle : part.code) {
      for (Field &field : getFields(part, bundle))
        linkField(part, field, *next);
      ++next;
    }
  }
  if (failure)
    return std::move(*failure);
  return std::move(image);
}

Expected<Image> toolkit::link(ArrayRef<Program> parts) {
  return Linker(parts).run();
}
