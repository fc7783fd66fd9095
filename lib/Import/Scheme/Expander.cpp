//===- Expander.cpp - Expressions and bodies ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

static constexpr StringLiteral preludeText =
#include "Embedded/Prelude.inc"
    ;

/// Syntax gets this part of the static memory, which is how a macro that never
/// ends is found.
constexpr unsigned syntaxShare = 8;

Binding Scope::lookup(const Identifier *name) const {
  for (const Scope *scope = this; scope; scope = scope->parent)
    if (Binding binding = scope->bindings.lookup(name))
      return binding;
  return name->original ? name->scope->lookup(name->original) : Binding();
}

std::nullptr_t Expander::fail(const Syntax *form, const Twine &message) {
  emitError(form->loc ? Location(form->loc) : UnknownLoc::get(context),
            message);
  return nullptr;
}

std::nullptr_t Expander::failMalformed(const Syntax *form) {
  return fail(form,
              "ill-formed '" + form->items.front()->name->symbol->text + "'");
}

Variable *Expander::declare(const Identifier *name, Scope &scope) {
  Variable *&variable = scope.bindings[name].variable;
  if (variable && variable->global)
    return variable;
  Variable *fresh =
      &program.variables.emplace_back(Variable{name->symbol->text});
  scope.bindings[name] = {fresh};
  if (!scope.isTopLevel)
    return fresh;
  fresh->global = program.globals.size();
  program.globals.push_back(fresh);
  if (&scope == standard)
    program.standard[fresh->name] = fresh;
  else
    fresh->shadowed = program.standard.lookup(fresh->name);
  return fresh;
}

/// A name that is not bound is an error only if the program gets to it.
Variable *Expander::findVariable(const Syntax *name, Scope &scope) {
  Binding binding = scope.lookup(name->name);
  if (!binding) {
    binding.variable =
        declare(name->name, *addScope(nullptr, /*isTopLevel=*/true));
    binding.variable->isUnbound = true;
    binding.variable->shadowed = nullptr;
  }
  if (!binding.variable)
    return fail(name, "'" + name->name->symbol->text +
                          "' is a keyword, not a variable");
  return binding.variable;
}

/// Expands `form` until it is no use of a macro.
const Syntax *Expander::expandMacros(const Syntax *form, Scope &scope,
                                     StringRef &special) {
  while (form && form->form == Syntax::List && !form->items.empty() &&
         form->items.front()->name) {
    Binding binding = scope.lookup(form->items.front()->name);
    special = binding.special;
    if (!special.empty() && form->tail)
      return failMalformed(form);
    if (!binding.rules)
      break;
    if (pool.getBytes() > pool.limits.staticBytes / syntaxShare)
      return fail(form, "the expansion of this macro does not end; if it does, "
                        "raise --max-static-memory");
    form = applyRules(binding, form, scope, pool);
  }
  return form;
}

Node *Expander::expandAll(Node::Op op, const Syntax *form, Forms parts,
                          Scope &scope) {
  Node *node = add({op, form->loc});
  for (const Syntax *part : parts)
    if (!node->children.emplace_back(expand(part, scope)))
      return nullptr;
  return node;
}

Node *Expander::expandCall(const Syntax *form, Scope &scope) {
  if (form->items.empty() || form->tail)
    return fail(form, form->tail ? "a call cannot have a dot"
                                 : "the empty list must be quoted");
  Node *call = expandAll(Node::Call, form, form->items, scope);
  if (!call)
    return nullptr;
  // A procedure that is called where it is made needs no closure.
  Node *callee = call->children.front();
  Lambda *lambda =
      callee->op == Node::Close ? callee->group->members.front() : nullptr;
  if (lambda && lambda->parameters.size() == lambda->required &&
      lambda->required + 1 == call->children.size()) {
    call->op = Node::Let;
    call->uses.assign(lambda->parameters);
    call->children.erase(call->children.begin());
    call->children.push_back(lambda->body);
  }
  return call;
}

Node *Expander::expand(const Syntax *form, Scope &scope) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (form->loc && pool.isTooDeep(depth))
    return fail(form, "macros nest forms more than " +
                          Twine(pool.getMaxDepth()) +
                          " deep; --max-nesting raises the limit");
  StringRef special;
  form = expandMacros(form, scope, special);
  if (!form)
    return nullptr;
  if (!special.empty())
    return expandSpecial(special, form, scope);
  if (form->form == Syntax::List)
    return expandCall(form, scope);
  if (form->form != Syntax::Name)
    return expandQuotation(form);
  Variable *variable = findVariable(form, scope);
  return variable ? add({Node::Read, form->loc, {}, {{variable}}}) : nullptr;
}

/// Finds the definitions among `forms`, so that all are known to each.
bool Expander::scan(Forms forms, Scope &scope, Items &items) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  for (const Syntax *form : forms) {
    if (form->loc && pool.isTooDeep(depth)) {
      fail(form, "the expansion of this macro does not end; if it does, raise "
                 "--max-nesting");
      return false;
    }
    StringRef special;
    form = expandMacros(form, scope, special);
    if (!form || !scanSpecial(special, form, scope, items))
      return false;
  }
  return true;
}

Node *Expander::expandItems(const Syntax *form, const Items &items,
                            bool isTopLevel) {
  Node *body = add({Node::Body, form->loc});
  Node *group = nullptr;
  for (const Item &item : items) {
    Node *node = expand(item.form, *item.scope);
    if (!node)
      return nullptr;
    if (item.variable && !isTopLevel)
      body->uses.push_back({item.variable});
    Lambda *lambda = node->op == Node::Close && item.variable
                         ? node->group->members.front()
                         : nullptr;
    if (lambda)
      lambda->type.name = item.variable->name;
    if (!lambda || isTopLevel) {
      group = nullptr;
      body->children.push_back(
          item.variable
              ? add({Node::Define, item.form->loc, {node}, {{item.variable}}})
              : node);
      continue;
    }
    item.variable->lambda = lambda;
    if (group) {
      lambda->group = group->group;
      group->group->members.push_back(lambda);
    } else {
      body->children.push_back(group = node);
    }
    group->uses.push_back({item.variable});
  }
  if (body->children.empty())
    return addConstant(program.constants.unspecified);
  return body->children.size() == 1 && body->uses.empty()
             ? body->children.front()
             : body;
}

Node *Expander::expandBody(const Syntax *form, Forms body, Scope &scope) {
  Items items;
  if (!scan(body, *addScope(&scope), items))
    return nullptr;
  return expandItems(form, items, /*isTopLevel=*/false);
}

/// The call of the prelude's %export that `options` ask for.
static const Syntax *makeExport(const SchemeOptions &options, SyntaxPool &pool,
                                LocationAttr loc) {
  std::string text = "%export '(";
  for (const SchemeArgument &argument : options.arguments)
    text += llvm::formatv("({0} {1:$[ ]})", unsigned(argument.kind),
                          llvm::iterator_range(argument.shape));
  text += ")";
  std::vector<const Syntax *> items =
      *readForms({text, ""}, pool, loc.getContext(), /*isPrelude=*/true);
  items.insert(items.begin() + 1,
               pool.create({Syntax::Name, loc, nullptr,
                            pool.getIdentifier(options.function)}));
  return pool.createList(loc, items);
}

LogicalResult Expander::run(ArrayRef<StringRef> primitives,
                            const SchemeOptions &options) {
  standard = addScope(nullptr, /*isTopLevel=*/true);
  for (StringRef name : getSpecialForms())
    standard->bindings[pool.getIdentifier(name)].special = name;
  // The machine defines this one.
  declare(pool.getIdentifier("%exit"), *standard);
  Items items;
  for (auto [index, name] : llvm::enumerate(primitives))
    items.push_back(
        {pool.create({Syntax::Constant,
                      {},
                      program.constants.intern(Kind::Primitive, name, index)}),
         standard, declare(pool.getIdentifier(name), *standard)});

  auto prelude =
      readForms({preludeText, "prelude"}, pool, context, /*isPrelude=*/true);
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  auto forms = readForms(file, pool, context);
  program.main.loc =
      FileLineColLoc::get(context, file.getBufferIdentifier(), 1, 1);
  if (succeeded(forms) && !options.function.empty())
    forms->push_back(makeExport(options, pool, program.main.loc));
  if (failed(prelude) || failed(forms) || !scan(*prelude, *standard, items) ||
      !scan(*forms, *addScope(standard, /*isTopLevel=*/true), items))
    return failure();
  program.main.body = expandItems(pool.createList(program.main.loc, {}), items,
                                  /*isTopLevel=*/true);
  return success(program.main.body);
}

LogicalResult scheme::expandProgram(llvm::SourceMgr &sources,
                                    const SchemeOptions &options,
                                    MLIRContext *context,
                                    ArrayRef<StringRef> primitives,
                                    Program &program) {
  return Expander(sources, context, program).run(primitives, options);
}
