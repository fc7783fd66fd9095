//===- SyntaxRules.cpp - Patterns and templates ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

namespace {
/// What a pattern variable matched: a form, or under an ellipsis a sequence.
struct Match {
  const Syntax *form = nullptr;
  std::vector<Match> repeats = {};
};
using Matches = llvm::SmallDenseMap<const Identifier *, Match, 8>;
using MatchViews = llvm::SmallDenseMap<const Identifier *, const Match *, 8>;

class MacroUse {
public:
  MacroUse(const Binding &macro, const Syntax *use, const Scope &scope,
           SyntaxPool &pool)
      : macro(macro), use(use), scope(scope), pool(pool) {}

  const Syntax *run();

private:
  bool isLiteral(const Syntax *pattern) const {
    return llvm::any_of(literals, [&](const Syntax *literal) {
      return literal->name == pattern->name;
    });
  }
  bool isEllipsis(const Syntax *form) const {
    return !ellipsis.empty() && form->isNamed(ellipsis) && !isLiteral(form);
  }
  void forEachName(const Syntax *form,
                   function_ref<void(const Identifier *)> visit) const;
  bool match(const Syntax *pattern, const Syntax *form, Matches &matches);
  bool matchItems(Forms patterns, const Syntax *tail, Forms items,
                  const Syntax *form, Matches &matches);
  const Syntax *fill(const Syntax *form, const MatchViews &matches);
  bool repeat(const Syntax *form, unsigned depth, const MatchViews &matches,
              SmallVectorImpl<const Syntax *> &results);
  std::nullptr_t fail(const Syntax *form, const Twine &message) const {
    emitError(Location(form->loc ? form->loc : use->loc), message);
    return nullptr;
  }

  const Binding &macro;
  const Syntax *use;
  const Scope &scope;
  SyntaxPool &pool;
  StringRef ellipsis = "...";
  Forms literals;
  DenseMap<const Identifier *, const Identifier *> renamed;
};
} // namespace

void MacroUse::forEachName(const Syntax *form,
                           function_ref<void(const Identifier *)> visit) const {
  if (form->name && !isEllipsis(form) && !isLiteral(form) &&
      !form->isNamed("_"))
    visit(form->name);
  for (const Syntax *item : form->items)
    forEachName(item, visit);
  if (form->tail)
    forEachName(form->tail, visit);
}

/// Matches the `items` that end `form`.
bool MacroUse::matchItems(Forms patterns, const Syntax *tail, Forms items,
                          const Syntax *form, Matches &matches) {
  while (!patterns.empty()) {
    const Syntax *pattern = patterns.consume_front();
    if (patterns.empty() || !isEllipsis(patterns.front())) {
      if (items.empty() || !match(pattern, items.consume_front(), matches))
        return false;
      continue;
    }
    patterns.consume_front();
    forEachName(pattern, [&](const Identifier *name) { matches[name] = {}; });
    while (items.size() > patterns.size()) {
      Matches one;
      if (!match(pattern, items.consume_front(), one))
        return false;
      for (auto &[name, found] : one)
        matches[name].repeats.push_back(std::move(found));
    }
  }
  if (!tail)
    return items.empty() && !form->tail;
  return match(tail, pool.createList(form->loc, items, form->tail), matches);
}

bool MacroUse::match(const Syntax *pattern, const Syntax *form,
                     Matches &matches) {
  if (pattern->constant)
    return form->constant && isIdentical(pattern->constant, form->constant);
  if (!pattern->name)
    return pattern->form == form->form &&
           matchItems(pattern->items, pattern->tail, form->items, form,
                      matches);
  if (isLiteral(pattern)) {
    if (!form->name)
      return false;
    Binding binding = scope.lookup(form->name);
    return binding == macro.scope->lookup(pattern->name) &&
           (binding || form->name->symbol == pattern->name->symbol);
  }
  if (!pattern->isNamed("_"))
    matches[pattern->name] = {form};
  return true;
}

/// Fills in `form`, which `depth` ellipses follow.
bool MacroUse::repeat(const Syntax *form, unsigned depth,
                      const MatchViews &matches,
                      SmallVectorImpl<const Syntax *> &results) {
  if (depth == 0)
    return results.emplace_back(fill(form, matches));
  MatchViews sequences;
  size_t count = SIZE_MAX;
  forEachName(form, [&](const Identifier *name) {
    if (const Match *found = matches.lookup(name); found && !found->form) {
      sequences[name] = found;
      count = std::min(count, found->repeats.size());
    }
  });
  if (sequences.empty())
    return bool(fail(
        form,
        "no pattern variable here is followed by an ellipsis in the pattern"));
  MatchViews inner = matches;
  for (size_t index = 0; index < count; ++index) {
    for (auto [name, sequence] : sequences)
      inner[name] = &sequence->repeats[index];
    if (!repeat(form, depth - 1, inner, results))
      return false;
  }
  return true;
}

const Syntax *MacroUse::fill(const Syntax *form, const MatchViews &matches) {
  if (const Match *found = form->name ? matches.lookup(form->name) : nullptr)
    return found->form
               ? found->form
               : fail(form, "an ellipsis must follow this pattern variable");
  Syntax result = *form;
  if (!result.loc)
    result.loc = use->loc;
  if (form->name) {
    const Identifier *&name = renamed[form->name];
    result.name = name = name ? name : pool.rename(form->name, macro.scope);
  }
  Forms parts = form->items;
  if (parts.size() == 2 && isEllipsis(parts[0])) {
    llvm::SaveAndRestore<StringRef> escaped(ellipsis, "");
    return fill(parts[1], matches);
  }
  SmallVector<const Syntax *> items;
  while (!parts.empty()) {
    const Syntax *part = parts.consume_front();
    size_t depth =
        parts.take_while([&](const Syntax *next) { return isEllipsis(next); })
            .size();
    parts = parts.drop_front(depth);
    if (!repeat(part, depth, matches, items))
      return nullptr;
  }
  result.tail = form->tail ? fill(form->tail, matches) : nullptr;
  if (form->tail && !result.tail)
    return nullptr;
  result.items = items;
  return form->form == Syntax::List
             ? pool.createList(result.loc, items, result.tail)
             : pool.create(result);
}

const Syntax *MacroUse::run() {
  Forms rules = macro.rules->items.drop_front();
  if (rules.size() > 1 && rules.front()->name)
    ellipsis = rules.consume_front()->name->symbol->text;
  literals = rules.consume_front()->items;
  for (const Syntax *rule : rules) {
    if (rule->items.size() != 2 || rule->items[0]->items.empty())
      return fail(rule,
                  "a rule must be a pattern in parentheses and a template");
    const Syntax *pattern = rule->items[0];
    Matches matches;
    if (!matchItems(pattern->items.drop_front(), pattern->tail,
                    use->items.drop_front(), use, matches))
      continue;
    MatchViews views;
    for (const auto &[name, found] : matches)
      views[name] = &found;
    return fill(rule->items[1], views);
  }
  return fail(use, "ill-formed '" +
                       use->items.front()->name->symbol->text.ltrim('%') + "'");
}

const Syntax *scheme::applyRules(const Binding &macro, const Syntax *form,
                                 const Scope &scope, SyntaxPool &pool) {
  return MacroUse(macro, form, scope, pool).run();
}
