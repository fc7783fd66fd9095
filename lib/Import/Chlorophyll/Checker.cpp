//===- Checker.cpp - Names, diagnostics and whole-program checks ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

static constexpr unsigned maxErrors = 20;

FailureOr<Program> Checker::check() {
  // Everything is declared before any body, so order does not matter.
  declareItems();
  declareModules();
  for (const ast::Instance &instance : file.instances)
    instantiate(instance);
  checkBodies();
  for (const std::unique_ptr<Unit> &instance : instances.values()) {
    if (!instance)
      continue;
    llvm::SaveAndRestore inUnit(unit, instance.get());
    llvm::SaveAndRestore inScope(scope, &instance->scope);
    checkBodies();
  }
  checkMain();
  checkRecursion();
  if (!errorLocations.empty())
    return failure();
  return std::move(program);
}

//===----------------------------------------------------------------------===//
// Diagnostics
//===----------------------------------------------------------------------===//

InFlightDiagnostic Checker::report(InFlightDiagnostic diag, bool isNew) {
  if (!isNew || errorLocations.size() > maxErrors)
    diag.abandon();
  else if (const ast::Instance *instance = unit->instance)
    diag.attachNote(instance->name.loc)
        << "in the instance '" << instance->name.text << "'";
  return diag;
}

InFlightDiagnostic Checker::error(Location loc) {
  bool isNew = errorLocations.insert(loc).second;
  if (isNew && errorLocations.size() == maxErrors + 1)
    emitError(loc, "too many errors; the rest are not shown");
  return report(emitError(loc), isNew);
}

InFlightDiagnostic Checker::warning(Location loc) {
  return report(emitWarning(loc), warningLocations.insert(loc).second);
}

void Checker::reportUnknown(StringRef what, const ast::Name &name,
                            ArrayRef<StringRef> candidates) {
  InFlightDiagnostic diag = error(name.loc) << "there is no " << what
                                            << " named '" << name.text << "'";
  StringRef closest;
  unsigned limit = (name.text.size() + 1) / 3 + 1;
  for (StringRef candidate : candidates) {
    unsigned distance = name.text.edit_distance_insensitive(
        candidate, /*AllowReplacements=*/true, limit + 1);
    // Two swapped letters are one slip.
    if (distance == 2 && std::ranges::is_permutation(name.text, candidate))
      distance = 1;
    if (distance < limit) {
      closest = candidate;
      limit = distance;
    }
  }
  if (!closest.empty())
    diag << "; did you mean '" << closest << "'?";
}

void Checker::reportDuplicate(const ast::Name &name, Location previous) {
  InFlightDiagnostic diag = error(name.loc)
                            << "'" << name.text << "' is already declared";
  diag.attachNote(previous) << "the previous declaration is here";
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

void Checker::bind(const ast::Name &name, Variable *variable,
                   const ast::Expr *argument) {
  if (name.text.empty())
    return;
  auto [entry, isNew] =
      scope->names.insert({name.text, Binding{name.loc, variable, argument}});
  if (!isNew)
    reportDuplicate(name, entry->second.loc);
}

const Checker::Binding *Checker::lookup(StringRef name) const {
  for (const Scope *outer = scope; outer; outer = outer->parent)
    if (const auto *entry = outer->names.find(name);
        entry != outer->names.end())
      return &entry->second;
  return nullptr;
}

const ast::Expr *Checker::getArgument(const ast::Expr &expr) const {
  if (expr.kind != ast::Expr::Kind::Reference || expr.element ||
      !expr.operands.empty())
    return nullptr;
  const Binding *binding = lookup(expr.text);
  return binding ? binding->argument : nullptr;
}

std::string Checker::qualify(StringRef name) const {
  return chlorophyll::qualify(unit->instance ? unit->instance->name.text : "",
                              name);
}

Variable *Checker::createVariable(Variable::Kind kind, const ast::Name &name,
                                  DataType type) {
  Variable &variable = program.variables.emplace_back(
      Variable{kind, name.loc, qualify(name.text), type});
  variable.distributions.assign(type.width, Distribution::whole(unplaced));
  return &variable;
}

//===----------------------------------------------------------------------===//
// The whole program
//===----------------------------------------------------------------------===//

void Checker::checkMain() {
  if (!top.functions.contains("main")) {
    error(file.loc) << "the program has no 'void main()' to start from";
    return;
  }
  program.main = top.functions["main"];
  if (program.main && !program.main->parameters.empty())
    error(program.main->loc)
        << "'main' takes no parameters; read the input with 'in()'";
}

void Checker::checkRecursion() {
  // Depth first, with its own stack: a chain of calls can be of any length.
  struct Frame {
    const Function *caller;
    ArrayRef<CallSite> remaining;
  };
  SmallVector<Frame> path;
  DenseSet<const Function *> seen, onPath;
  auto enter = [&](const Function *callee) {
    if (!seen.insert(callee).second || !calls.contains(callee))
      return;
    onPath.insert(callee);
    path.push_back({callee, calls.at(callee)});
  };

  for (const Function &root : program.functions) {
    enter(&root);
    while (!path.empty()) {
      if (path.back().remaining.empty()) {
        onPath.erase(path.pop_back_val().caller);
        continue;
      }
      const CallSite &call = path.back().remaining.consume_front();
      if (onPath.contains(call.callee)) {
        InFlightDiagnostic diag = error(call.loc)
                                  << "this call makes '" << call.callee->name
                                  << "' recursive, but Chlorophyll has no call "
                                     "stack; use a 'while' loop";
        diag.attachNote(call.callee->loc)
            << "'" << call.callee->name << "' is declared here";
      }
      enter(call.callee);
    }
  }
}

} // namespace espalier::chlorophyll
