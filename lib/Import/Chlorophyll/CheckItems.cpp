//===- CheckItems.cpp - Checking variables, functions and modules ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "target/Host/Files.h"

#include "espalier/Dialect/F18A/F18AOps.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// An index is a word that is not negative.
static constexpr int64_t maxLength = largestWord + 1;
/// What the passes may take for a word of an array.
static constexpr int64_t bytesPerWord = 1024;

void Checker::declareItems() {
  for (const ast::Declaration &declaration : unit->items->variables)
    checkDeclaration(declaration, /*body=*/nullptr);
  for (const ast::Function &source : unit->items->functions)
    if (!source.isPrototype())
      declareFunction(source);
}

void Checker::checkBodies() {
  for (const ast::Function &source : unit->items->functions) {
    Function *declared = unit->functions.lookup(source.name.text);
    if (source.isPrototype())
      checkPrototype(source);
    else if (!declared || declared->loc != source.name.loc)
      continue;
    else if (source.file)
      readAssembly(source, *declared);
    else
      checkFunction(source, *declared);
  }
  checkDirectives();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

void Checker::declareModules() {
  for (const ast::Module &module : file.modules)
    if (auto [entry, isNew] = modules.insert({module.name.text, &module});
        !isNew)
      reportDuplicate(module.name, entry->second->name.loc);
}

void Checker::instantiate(const ast::Instance &instance) {
  auto [entry, isNew] = instances.try_emplace(instance.name.text);
  if (!isNew) {
    if (entry->second)
      reportDuplicate(instance.name, entry->second->instance->name.loc);
    return;
  }
  const ast::Module *module = modules.lookup(instance.module.text);
  if (!module)
    return reportUnknown("module", instance.module,
                         llvm::to_vector(modules.keys()));
  if (failed(checkArgumentCount(instance.module, instance.arguments.size(),
                                module->parameters.size(), module->name.loc)))
    return;

  entry->second = std::make_unique<Unit>(
      Unit{&module->items, &instance, Scope{.parent = &top.scope}});
  llvm::SaveAndRestore inUnit(unit, entry->second.get());
  llvm::SaveAndRestore inScope(scope, &unit->scope);
  for (auto [name, argument] :
       llvm::zip_equal(module->parameters, instance.arguments))
    bind(name, /*variable=*/nullptr, argument.get());
  declareItems();
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void Checker::declareFunction(const ast::Function &source) {
  auto [entry, isNew] = unit->functions.try_emplace(source.name.text);
  if (isNew)
    entry->second = checkSignature(source);
  else if (entry->second)
    reportDuplicate(source.name, entry->second->loc);
}

Function *Checker::checkSignature(const ast::Function &source) {
  Scope parameters{.parent = scope};
  llvm::SaveAndRestore inScope(scope, &parameters);
  Function declared{source.name.loc, qualify(source.name.text)};
  if (unit->instance)
    declared.instance = unit->instance->name.text;
  for (const ast::Parameter &parameter : source.parameters) {
    Variable *variable = checkVariable(Variable::Kind::Local, parameter.type,
                                       {.name = parameter.name});
    if (!variable)
      return nullptr;
    bind(parameter.name, variable);
    declared.parameters.push_back(variable);
  }
  if (source.result.needsArray) {
    error(source.result.loc) << "a function cannot return an array; make it "
                                "global, or return a tuple";
    return nullptr;
  }
  declared.result =
      createVariable(Variable::Kind::Local, source.name, source.result.type);
  if (failed(placeVariable(source.result, *declared.result)))
    return nullptr;
  return &program.functions.emplace_back(std::move(declared));
}

void Checker::checkPrototype(const ast::Function &prototype) {
  if (!unit->functions.contains(prototype.name.text)) {
    error(prototype.name.loc)
        << "'" << prototype.name.text << "' is declared but never defined";
    return;
  }
  const Function *definition = unit->functions[prototype.name.text];
  auto haveSameType = [](const ast::Parameter &lhs, const Variable *rhs) {
    return lhs.type.type == rhs->type;
  };
  if (!definition ||
      (prototype.result.type == definition->result->type &&
       llvm::equal(prototype.parameters, definition->parameters, haveSameType)))
    return;
  InFlightDiagnostic diag = error(prototype.name.loc)
                            << "this declaration of '" << prototype.name.text
                            << "' has other types than its definition";
  diag.attachNote(definition->loc) << "the definition is here";
}

std::string getPathBeside(Location loc, StringRef name) {
  SmallString<128> path;
  if (!llvm::sys::path::is_absolute(name))
    path =
        llvm::sys::path::parent_path(cast<FileLineColLoc>(loc).getFilename());
  llvm::sys::path::append(path, name);
  return path.str().str();
}

void Checker::readAssembly(const ast::Function &source, Function &declared) {
  unsigned arguments = 0;
  for (const Variable *parameter : declared.parameters)
    arguments += parameter->type.width;
  constexpr unsigned maxValues = f18a::InvokeOp::maxValues;
  if (declared.result->type.isVoid() ||
      std::max(arguments, declared.result->type.width) > maxValues) {
    error(declared.loc) << "a word of assembly takes up to " << maxValues
                        << " words and gives 1 to " << maxValues;
    return;
  }
  std::string path = getPathBeside(source.file->loc, source.file->text);
  auto buffer = host::readFile(path);
  if (!buffer) {
    error(source.file->loc) << toString(buffer.takeError());
    return;
  }
  declared.assembly = {path, (*buffer)->getBuffer().str(),
                       source.name.text.str()};
}

void Checker::checkFunction(const ast::Function &source, Function &declared) {
  Scope parameters{.parent = scope};
  llvm::SaveAndRestore inScope(scope, &parameters);
  llvm::SaveAndRestore inFunction(function, &declared);
  for (auto [parameter, variable] :
       llvm::zip_equal(source.parameters, declared.parameters))
    bind(parameter.name, variable);
  checkBlock(*source.body, declared.body);
  if (declared.body.exits.fallsThrough && !declared.result->type.isVoid() &&
      declared.name != "main")
    warning(declared.loc) << "'" << source.name.text
                          << "' can end without a 'return', and then gives 0";
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

void Checker::checkDeclaration(const ast::Declaration &declaration,
                               Body *body) {
  for (const ast::Declarator &declarator : declaration.declarators) {
    Variable *variable =
        checkVariable(body ? Variable::Kind::Local : Variable::Kind::Global,
                      declaration.type, declarator);
    ExprPtr value;
    if (variable && declarator.initialiser &&
        failed(checkInitialiser(*declarator.initialiser, *variable, value)))
      variable = nullptr;
    bind(declarator.name, variable);
    if (variable && body)
      append(*body,
             {Stmt::Kind::Declare, variable->loc, variable, std::move(value)});
  }
}

Variable *Checker::checkVariable(Variable::Kind kind,
                                 const ast::PlacedType &type,
                                 const ast::Declarator &declarator) {
  const ast::Name &name = declarator.name;
  if (type.type.isVoid()) {
    error(name.loc) << "a variable cannot be 'void'";
    return nullptr;
  }
  if (type.needsArray && !declarator.isArray) {
    error(name.loc) << "this type is for an array; write '" << name.text
                    << "[length]'";
    return nullptr;
  }
  Variable *variable = createVariable(kind, name, type.type);
  variable->isConst = type.isConst;
  if (declarator.isArray) {
    variable->length = checkLength(declarator);
    if (!variable->length)
      return nullptr;
    int64_t words = *variable->length * type.type.width;
    int64_t maxArrayWords = int64_t(limits.staticBytes) / bytesPerWord;
    if (arrayWords + words > maxArrayWords) {
      error(name.loc) << "this brings the program's arrays to "
                      << arrayWords + words
                      << " words; --max-static-memory raises the limit of "
                      << maxArrayWords;
      return nullptr;
    }
    arrayWords += words;
  }
  return succeeded(placeVariable(type, *variable)) ? variable : nullptr;
}

FailureOr<int64_t> Checker::checkLength(const ast::Declarator &declarator) {
  int64_t length = 0;
  if (declarator.length) {
    const ast::Expr *literal = getLiteral(*declarator.length);
    if (literal && !literal->isReal) {
      length = static_cast<int64_t>(literal->value);
    } else {
      FailureOr<int64_t> value =
          checkConstant(*declarator.length, "an array's length");
      if (failed(value))
        return failure();
      length = *value;
    }
  } else if (const ast::Expr *list = declarator.initialiser.get()) {
    length = (getArgument(*list) ? getArgument(*list) : list)->operands.size();
  }
  if (length < 1 || length > maxLength)
    return error(declarator.name.loc)
           << "an array has 1 to " << maxLength << " elements, but '"
           << declarator.name.text << "' has " << length;
  return length;
}

/// Appends the words of `value`, repeated to fill `width`. Fails unless it is a
/// constant or a tuple of them.
static LogicalResult appendWords(const Expr &value, unsigned width,
                                 std::vector<int64_t> &words) {
  if (!value.isConstantOrTuple())
    return failure();
  if (value.getConstant())
    words.insert(words.end(), width, value.value);
  for (const ExprPtr &element : value.operands)
    words.push_back(element->value);
  return success();
}

LogicalResult Checker::checkInitialiser(const ast::Expr &source,
                                        Variable &variable,
                                        ExprPtr &runTimeValue) {
  if (variable.length)
    return checkArrayInitialiser(source, variable);
  ExprPtr value = requireType(checkValue(source, variable.type), variable.type);
  if (!value)
    return failure();
  if (succeeded(
          appendWords(*value, variable.type.width, variable.initialWords)))
    return success();
  if (variable.kind == Variable::Kind::Global)
    return error(value->loc) << "a global's initialiser must be a constant";
  runTimeValue = std::move(value);
  return success();
}

LogicalResult Checker::checkArrayInitialiser(const ast::Expr &source,
                                             Variable &variable) {
  if (const ast::Expr *argument = getArgument(source)) {
    llvm::SaveAndRestore atTop(scope, &top.scope);
    return checkArrayInitialiser(*argument, variable);
  }
  if (source.kind != ast::Expr::Kind::List)
    return error(source.loc)
           << "an array is initialised by a list in braces, such as '{1, 2}'";
  if (std::cmp_greater(source.operands.size(), *variable.length))
    return error(source.operands[*variable.length]->loc)
           << "the list has " << source.operands.size() << " elements, but '"
           << variable.name << "' holds " << *variable.length;

  for (const ast::ExprPtr &element : source.operands) {
    // In a list, `0.1**2` is the literal 0.01: it is rounded only once.
    const ast::Expr *root = element->op == Operator::Square
                                ? getLiteral(*element->operands.front())
                                : nullptr;
    ExprPtr value = requireType(
        root ? checkNumber(root->loc, root->value * root->value, variable.type)
             : checkValue(*element, variable.type),
        variable.type);
    if (!value)
      return failure();
    if (failed(appendWords(*value, variable.type.width, variable.initialWords)))
      return error(value->loc) << "an array's initialiser must be constant; "
                                  "assign this element afterwards";
  }
  return success();
}

} // namespace espalier::chlorophyll
