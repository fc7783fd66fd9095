//===- Library.cpp - The C function of a shared library -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "target/Host/Kernel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

bool driver::isUsableInC(StringRef name) {
  constexpr StringLiteral reserved =
      "alignas alignof and asm auto bitand bitor bool break case catch char "
      "class compl concept const constexpr continue decltype default delete do "
      "double else enum explicit export extern false float for friend goto if "
      "inline int long main mutable namespace new noexcept not nullptr "
      "operator or private protected public register requires restrict return "
      "short signed sizeof static struct switch template this throw true try "
      "typedef typeid typename typeof union unsigned using virtual void "
      "volatile while xor";
  // The library's own calls of the C library would get to the user's function.
  LibFunc known;
  TargetLibraryInfoImpl library{Triple(sys::getProcessTriple())};
  return !name.empty() && isAlpha(name.front()) &&
         all_of(name, [](char c) { return isAlnum(c) || c == '_'; }) &&
         !is_contained(split(reserved, ' '), name) &&
         !name.starts_with("espalier") && !library.getLibFunc(name, known);
}

static Type *getNumberType(IRBuilder<> &builder, mlir::Type type) {
  return type.isF64()   ? builder.getDoubleTy()
         : type.isF32() ? builder.getFloatTy()
                        : builder.getIntNTy(type.getIntOrFloatBitWidth());
}

void driver::addCFunction(Module &module, const Signature &signature,
                          StringRef name) {
  for (GlobalObject &object : module.global_objects())
    if (!object.isDeclaration())
      object.setLinkage(GlobalValue::InternalLinkage);

  IRBuilder<> builder(module.getContext());
  SmallVector<Type *> types;
  for (const Signature::Parameter &parameter : signature.parameters) {
    types.push_back(
        parameter.isByValue()
            ? getNumberType(builder, parameter.type.getElementType())
            : builder.getPtrTy());
    types.append(parameter.type.getNumDynamicDims(), builder.getInt64Ty());
  }
  Function *function =
      Function::Create(FunctionType::get(builder.getPtrTy(), types, false),
                       GlobalValue::ExternalLinkage, name, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  Value *list =
      builder.CreateAlloca(builder.getPtrTy(), builder.getInt32(types.size()));
  for (Argument &argument : function->args()) {
    Value *address = &argument;
    if (!argument.getType()->isPointerTy())
      builder.CreateStore(&argument,
                          address = builder.CreateAlloca(argument.getType()));
    builder.CreateStore(address,
                        builder.CreateConstGEP1_32(builder.getPtrTy(), list,
                                                   argument.getArgNo()));
  }

  // Code that cannot fail needs no runtime.
  Function *kernel = module.getFunction(host::kernelSymbol);
  if (any_of(module, [](const Function &other) {
        return other.isDeclaration() && other.getName().starts_with("espalier");
      })) {
    builder.CreateRet(builder.CreateCall(
        module.getOrInsertFunction("espalierCallKernel", builder.getPtrTy(),
                                   builder.getPtrTy(), builder.getPtrTy()),
        {kernel, list}));
    return;
  }
  builder.CreateCall(kernel, list);
  builder.CreateRet(ConstantPointerNull::get(builder.getPtrTy()));
}

static std::string spellInC(mlir::Type type) {
  return type.isF64()   ? "double"
         : type.isF32() ? "float"
         : type.isInteger(1)
             ? "bool"
             : "int" + utostr(type.getIntOrFloatBitWidth()) + "_t";
}

/// Appends the declarations of a parameter and its open sizes, and describes
/// it.
static std::string declare(const Signature::Parameter &parameter,
                           const std::string &name, bool isColumnMajor,
                           SmallVectorImpl<std::string> &declarations) {
  declarations.push_back(
      (parameter.isByValue() || parameter.isWritten ? "" : "const ") +
      spellInC(parameter.type.getElementType()) +
      (parameter.isByValue() ? " " : " *") + name);
  SmallVector<std::string> sizes, open;
  for (auto [dimension, size] : enumerate(parameter.type.getShape()))
    sizes.push_back(
        mlir::ShapedType::isStatic(size)
            ? itostr(size)
            : open.emplace_back(name + "_size" + utostr(dimension)));
  if (isColumnMajor)
    std::ranges::reverse(open);
  for (const std::string &size : open)
    declarations.push_back("int64_t " + size);
  return name + ": " + (sizes.empty() ? "a number" : join(sizes, " x ")) +
         (!parameter.isWritten ? ", read"
          : parameter.isRead   ? ", read and written"
                               : ", written");
}

void driver::printHeader(const Signature &signature, StringRef name,
                         raw_ostream &os) {
  std::string guard = "ESPALIER_FUNCTION_" + name.str() + "_H";
  os << "/* Generated by Espalier. */\n\n"
     << "#ifndef " << guard << "\n#define " << guard << "\n\n"
     << "#include <stdbool.h>\n#include <stdint.h>\n\n"
     << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
     << "/* Returns NULL, or an error that lasts until the thread's next "
        "call.\n"
     << "   Arrays are " << (signature.isColumnMajor ? "column" : "row")
     << "-major. One that is written must overlap no other.\n";
  SmallVector<std::string> declarations;
  unsigned numArguments = 0, numResults = 0;
  for (const Signature::Parameter &parameter : signature.parameters)
    os << "     "
       << declare(parameter,
                  parameter.isRead ? "argument" + utostr(numArguments++)
                                   : "result" + utostr(numResults++),
                  signature.isColumnMajor, declarations)
       << '\n';
  os << "*/\nconst char *" << name << '('
     << (declarations.empty() ? "void" : join(declarations, ", ")) << ");\n\n"
     << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}
