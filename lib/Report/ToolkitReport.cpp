//===- ToolkitReport.cpp - The Toolkit's part of a report -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "espalier/Passes/Select/Passes.h"
#include "espalier/Target/Toolkit/Field.h"
#include "target/Toolkit/Assembly.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::report;

static llvm::json::Value convertProfile(Attribute attr) {
  return TypeSwitch<Attribute, llvm::json::Value>(attr)
      .Case([](IntegerAttr number) { return number.getInt(); })
      .Case([](StringAttr text) { return toUTF8(text); })
      .Case([](DenseI32ArrayAttr numbers) {
        return llvm::json::Array(numbers.asArrayRef());
      })
      .Case([](ArrayAttr list) {
        return llvm::json::Array(llvm::map_range(list, convertProfile));
      })
      .Case([](DictionaryAttr fields) {
        llvm::json::Object object;
        for (NamedAttribute field : fields)
          object[field.getName().str()] = convertProfile(field.getValue());
        return object;
      })
      .Default(nullptr);
}

/// A letter for what a processor does in a cycle.
static char classify(const toolkit::Instruction &instruction) {
  toolkit::Opcode opcode = instruction.arithmetic.opcode;
  if (opcode != toolkit::Opcode::None)
    return "amd"[unsigned(getUnit(opcode))];
  bool moves = llvm::any_of(instruction.transfers, [](const auto &transfer) {
    return transfer.kind != toolkit::Transfer::Kind::None;
  });
  return moves ? 't' : ' ';
}

void Report::addToolkit(const toolkit::LocatedImage &located, ModuleOp module,
                        const ToolkitActivity *activity) {
  const toolkit::Image &image = located.image;
  std::string idle(image.code.size(), ' ');
  std::vector<std::string> processors(image.machine.processors, idle);
  std::vector<std::string> buses(image.machine.buses, idle);
  llvm::json::Array code;
  for (auto [address, bundle] : llvm::enumerate(image.code)) {
    for (auto [row, instruction] : llvm::zip(processors, bundle.instructions)) {
      row[address] = classify(instruction);
      for (const toolkit::Transfer &transfer : instruction.transfers)
        if (transfer.kind == toolkit::Transfer::Kind::Send)
          buses[transfer.constant.offset][address] = 'b';
    }
    std::string text;
    llvm::raw_string_ostream os(text);
    toolkit::disassemble(image, address, os);
    SmallVector<Location> places;
    for (const toolkit::Field &field : getFields(image, bundle))
      if (field.origin < located.origins.size())
        places.push_back(located.origins[field.origin]);
    code.push_back(
        llvm::json::Object{{"text", toUTF8(text)},
                           {"lines", describeLines(places)},
                           {"runs", activity ? activity->counts[address] : 0}});
  }
  Attribute profile = module ? module->getAttr(profileAttrName) : nullptr;
  data["toolkit"] = llvm::json::Object{
      {"processors", processors},
      {"buses", buses},
      {"code", std::move(code)},
      {"blocks", profile ? convertProfile(profile) : llvm::json::Array()}};
}
