//===- SpecialForms.cpp - The forms that are no macros --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "target/Host/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

ArrayRef<StringLiteral> Expander::getSpecialForms() {
  static constexpr StringLiteral names[] = {
      "begin",  "define",  "define-library", "define-syntax", "if",
      "import", "include", "lambda",         "let-syntax",    "letrec-syntax",
      "load",   "quote",   "set!",           "syntax-error",  "%record-type"};
  return names;
}

/// A short text for a name, a constant or a list of them.
static std::string spell(const Syntax *form) {
  if (form->name)
    return form->name->symbol->text.str();
  if (form->constant)
    return toText(form->constant);
  return "(" + llvm::join(llvm::map_range(form->items, spell), " ") + ")";
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

Node *Expander::expandQuotation(const Syntax *datum) {
  if (datum->constant || datum->name)
    return addConstant(datum->name ? datum->name->symbol : datum->constant);
  if (datum->form == Syntax::List && datum->items.empty())
    return addConstant(program.constants.nil);
  Node *node = add({Node::Quotation, datum->loc});
  node->quotation = program.quotations.size();
  program.quotations.push_back(datum);
  return node;
}

bool Expander::bindParameters(const Syntax *formals, Scope &scope,
                              Lambda &lambda) {
  SmallVector<const Syntax *> names(formals->items);
  const Syntax *rest = formals->form == Syntax::List ? formals->tail : formals;
  if (rest)
    names.push_back(rest);
  lambda.hasRest = rest;
  bool isOptional = false;
  for (const Syntax *name : names) {
    if (!name->name || scope.bindings.contains(name->name)) {
      fail(name, name->name ? "'" + spell(name) + "' is bound twice"
                            : "expected the name of a variable");
      return false;
    }
    if (name->isNamed("#!optional")) {
      isOptional = true;
      continue;
    }
    lambda.parameters.push_back({declare(name->name, scope)});
    lambda.required += !isOptional && name != rest;
  }
  return true;
}

Node *Expander::expandLambda(const Syntax *form, Scope &scope) {
  if (form->items.size() < 3)
    return failMalformed(form);
  Group &group = program.groups.emplace_back();
  Lambda &lambda = program.lambdas.emplace_back(
      Lambda{{ObjectType::Closure, "lambda"}, form->loc, &group});
  lambda.type.lambda = &lambda;
  group.members.push_back(&lambda);
  Scope &inner = *addScope(&scope);
  if (!bindParameters(form->items[1], inner, lambda))
    return nullptr;
  lambda.body = expandBody(form, form->items.drop_front(2), inner);
  if (!lambda.body)
    return nullptr;
  return add({.op = Node::Close, .loc = form->loc, .group = &group});
}

Node *Expander::expandSpecial(StringRef special, const Syntax *form,
                              Scope &scope) {
  Forms parts = form->items.drop_front();
  if (special == "lambda")
    return expandLambda(form, scope);
  if (special == "quote")
    return parts.size() == 1 ? expandQuotation(parts[0]) : failMalformed(form);
  if (special == "if") {
    if (parts.size() != 2 && parts.size() != 3)
      return failMalformed(form);
    Node *node = expandAll(Node::If, form, parts, scope);
    if (node)
      node->children.resize(3, addConstant(program.constants.unspecified));
    return node;
  }
  if (special == "set!") {
    if (parts.size() != 2 || !parts[0]->name)
      return failMalformed(form);
    Variable *variable = findVariable(parts[0], scope);
    Node *node =
        variable ? expandAll(Node::Assign, form, parts[1], scope) : nullptr;
    if (!node)
      return nullptr;
    variable->isAssigned = true;
    node->uses.push_back({variable});
    return node;
  }
  if (special == "let-syntax" || special == "letrec-syntax") {
    if (parts.empty() || !parts[0]->isProperList())
      return failMalformed(form);
    Scope &inner = *addScope(&scope);
    for (const Syntax *binding : parts[0]->items)
      if (!defineMacro(form, binding->items, inner,
                       special == "let-syntax" ? scope : inner))
        return nullptr;
    return expandBody(form, parts.drop_front(), inner);
  }
  if (special == "%record-type") {
    StringRef name = parts[0]->name ? parts[0]->name->symbol->text : "record";
    name = name.ltrim('<').rtrim('>');
    return addConstant(program.constants.create(
        Atom{{Kind::Descriptor},
             name,
             0,
             program.constants.createType(
                 {ObjectType::Record, name, unsigned(parts.size() - 1)})}));
  }
  if (special == "syntax-error")
    return fail(form, llvm::join(llvm::map_range(parts, spell), " "));
  if (special == "begin" || special == "include")
    return expandBody(form, form, scope);
  return fail(form, "'" + special + "' is not supported inside an expression");
}

//===----------------------------------------------------------------------===//
// Definitions
//===----------------------------------------------------------------------===//

/// A definition at the top level is not renamed, as in MIT Scheme, unless it is
/// one of the prelude's temporaries.
static const Identifier *getDefinedName(const Identifier *name,
                                        const Scope &scope) {
  while (scope.isTopLevel && name->original &&
         !name->symbol->text.starts_with("%"))
    name = name->original;
  return name;
}

bool Expander::scanDefinition(const Syntax *form, Scope &scope, Items &items) {
  Forms parts = form->items.drop_front();
  const Syntax *target = parts.empty() ? form : parts.front();
  SmallVector<const Syntax *> value(parts.drop_front(!parts.empty()));
  // (define ((f a) b) ...) is curried.
  while (!value.empty() && target->form == Syntax::List &&
         !target->items.empty()) {
    const Identifier *lambda =
        pool.rename(pool.getIdentifier("lambda"), standard);
    value.insert(
        value.begin(),
        {pool.create({Syntax::Name, form->loc, nullptr, lambda}),
         pool.createList(form->loc, target->items.drop_front(), target->tail)});
    value = {pool.createList(form->loc, value)};
    target = target->items.front();
  }
  if (!target->name || value.size() > 1) {
    failMalformed(form);
    return false;
  }
  if (value.empty())
    value = {pool.create(
        {Syntax::Constant, form->loc, program.constants.unassigned})};
  const Identifier *name = getDefinedName(target->name, scope);
  if (!scope.isTopLevel && scope.bindings.contains(name)) {
    fail(target, "'" + spell(target) + "' is defined twice");
    return false;
  }
  items.push_back({value.front(), &scope, declare(name, scope)});
  return true;
}

/// Binds a name in `scope` to rules that are in `home`.
bool Expander::defineMacro(const Syntax *form, Forms parts, Scope &scope,
                           Scope &home) {
  if (parts.size() != 2 || !parts[0]->name || !parts[1]->isProperList() ||
      parts[1]->items.size() < 2) {
    failMalformed(form);
    return false;
  }
  const Syntax *transformer = parts[1]->items.front();
  if (!transformer->isNamed("syntax-rules")) {
    fail(transformer,
         "'" + spell(transformer) + "' is not supported; use syntax-rules");
    return false;
  }
  scope.bindings[getDefinedName(parts[0]->name, scope)] = {nullptr, parts[1],
                                                           &home};
  return true;
}

bool Expander::scanFiles(const Syntax *form, Scope &scope, Items &items) {
  constexpr unsigned maxFileDepth = 64;
  llvm::SaveAndRestore deeper(fileDepth, fileDepth + 1);
  return llvm::all_of(
      form->items.drop_front(), [&](const Syntax *name) -> bool {
        if (!name->constant || name->constant->kind != Kind::String)
          return bool(
              fail(name, "the name of a file must be a string literal"));
        if (fileDepth > maxFileDepth)
          return bool(fail(form, "files include each other without end"));
        StringRef given = cast<Atom>(name->constant)->text;
        SmallString<128> path;
        if (llvm::sys::path::is_relative(given))
          path = llvm::sys::path::parent_path(
              cast<FileLineColLoc>(form->loc).getFilename());
        llvm::sys::path::append(path, given);
        if (!llvm::sys::path::has_extension(path) &&
            !llvm::sys::fs::is_regular_file(path))
          path += ".scm";
        auto file =
            host::readFile(path, pool.limits.sourceBytes, "--max-source");
        if (!file)
          return bool(fail(name, toString(file.takeError())));
        unsigned id = sources.AddNewSourceBuffer(std::move(*file), SMLoc());
        auto forms = readForms(*sources.getMemoryBuffer(id), pool, context);
        return succeeded(forms) && scan(*forms, scope, items);
      });
}

bool Expander::scanLibrary(const Syntax *form, Items &items) {
  if (form->items.size() < 2)
    return bool(failMalformed(form));
  Scope &scope = *addScope(standard, /*isTopLevel=*/true);
  SmallVector<const Syntax *> exports;
  for (const Syntax *part : form->items.drop_front(2)) {
    if (!part->items.empty() && part->items.front()->isNamed("export"))
      llvm::append_range(exports, part->items.drop_front());
    else if (!scan(part, scope, items))
      return false;
  }
  llvm::StringMap<Binding> &library = libraries[spell(form->items[1])];
  for (const Syntax *entry : exports) {
    bool isRenamed = entry->items.size() == 3;
    const Syntax *inner = isRenamed ? entry->items[1] : entry;
    Binding binding = inner->name ? scope.lookup(inner->name) : Binding();
    if (!binding)
      return bool(
          fail(inner, "'" + spell(inner) + "' is not defined in this library"));
    library[spell(isRenamed ? entry->items[2] : entry)] = binding;
  }
  return true;
}

/// Every standard library stands for all the standard names.
FailureOr<llvm::StringMap<Binding>> Expander::findImports(const Syntax *set) {
  Forms parts = set->items;
  std::string head = parts.empty() ? "" : spell(parts.front());
  llvm::StringMap<Binding> found;
  if (parts.size() < 2 || parts[1]->form != Syntax::List) {
    if (auto library = libraries.find(spell(set)); library != libraries.end())
      return library->second;
    if (!llvm::is_contained({"scheme", "srfi", "mit", "espalier"}, head)) {
      fail(set, "unknown library " + spell(set) +
                    "; include the file that defines it");
      return failure();
    }
    for (auto [name, binding] : standard->bindings)
      found[name->symbol->text] = binding;
    return found;
  }
  FailureOr<llvm::StringMap<Binding>> inner = findImports(parts[1]);
  if (failed(inner))
    return failure();
  for (const auto &[name, binding] : *inner) {
    const Syntax *const *entry =
        llvm::find_if(parts.drop_front(2), [&](const Syntax *part) {
          return (part->items.empty() ? part : part->items.front())
              ->isNamed(name);
        });
    bool isListed = entry != parts.end();
    if (head == "prefix")
      found[spell(parts.back()) + name.str()] = binding;
    else if (head == "rename" && isListed && !(*entry)->items.empty())
      found[spell((*entry)->items.back())] = binding;
    else if (isListed == (head == "only"))
      found.try_emplace(name, binding);
  }
  return found;
}

bool Expander::scanSpecial(StringRef special, const Syntax *form, Scope &scope,
                           Items &items) {
  if (special == "begin")
    return scan(form->items.drop_front(), scope, items);
  if (special == "define")
    return scanDefinition(form, scope, items);
  if (special == "define-syntax")
    return defineMacro(form, form->items.drop_front(), scope, scope);
  if (special == "include" || (special == "load" && scope.isTopLevel))
    return scanFiles(form, scope, items);
  if (special == "define-library" && scope.isTopLevel)
    return scanLibrary(form, items);
  if (special != "import" || !scope.isTopLevel) {
    items.push_back({form, &scope});
    return true;
  }
  for (const Syntax *set : form->items.drop_front()) {
    FailureOr<llvm::StringMap<Binding>> imports = findImports(set);
    if (failed(imports))
      return false;
    for (const auto &[text, binding] : *imports)
      if (const Identifier *name = pool.getIdentifier(text);
          standard->lookup(name) != binding)
        scope.bindings[name] = binding;
  }
  return true;
}
