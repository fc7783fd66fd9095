//===- Search.cpp - The search for a core's best code ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Scheduling a core takes microseconds, so plans are judged by the packed code
// that they lead to. The search changes one or two answers of the best plan at
// a time. A change of style takes a new graph, which inherits that plan.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Compaction.h"
#include "Scheduler.h"

#include <random>

using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

/// The work of the least effort, in nodes scheduled.
static constexpr int64_t baseWork = 6000;
/// Added to a score, so that code that does not fit loses to all that does.
static constexpr double misfit = 1000;
/// The most words that more work may well make fit.
static constexpr unsigned nearMiss = ga144::ramWords + 4;

namespace {
struct Candidate {
  Style style;
  std::shared_ptr<const Graph> graph;
  Plan plan;
  Schedule schedule = {};
  double score = 0;
};

class Search {
public:
  Search(spatial::CoreOp core, const NetworkInfo &network, Objective objective)
      : core(core), network(network), objective(objective) {}

  Code run(unsigned effort);

private:
  double getScore(const Code &code, double latency);
  bool evaluate(Candidate &candidate);
  bool repair(Candidate &candidate, int64_t work);
  Candidate start(Style style);
  using Changes = llvm::SmallVector<std::pair<uint8_t *, uint8_t>, 8>;
  Changes mutate(Candidate &candidate, llvm::ArrayRef<Plan::Question> questions,
                 bool isForSpeed);
  void improve(Candidate &candidate, int64_t work, double tolerance);
  void tryStyle(Candidate &winner, const Style &style, int64_t work);
  Candidate chooseStyle(const Style &first, int64_t work);
  void refineStyle(Candidate &winner, int64_t work);
  void offer(const Candidate &candidate);
  void offerRegular(const Candidate &candidate);
  void explore(Candidate &candidate, const Style &style, int64_t work);

  spatial::CoreOp core;
  const NetworkInfo &network;
  Objective objective;
  RecipeBook book;
  ga144::NodeProgram scratch;
  std::mt19937 random;
  /// The best finished code so far.
  Code best;
  double bestScore = std::numeric_limits<double>::infinity();
};
} // namespace

/// The logarithm of the cost, so that differences are ratios.
double Search::getScore(const Code &code, double latency) {
  // How many times more a fraction of the time weighs than that of the size.
  constexpr double fast = 12, small = 0.02;
  Cost cost = measure(code, scratch);
  bool fits = cost.words <= ga144::ramWords;
  double weight = fits && objective != Objective::Size ? fast : small;
  // A core that waits spends no energy.
  double waiting = fits && objective == Objective::Time && network.numCores > 1
                       ? latency / 2
                       : 0;
  return (fits ? 0 : misfit) + (std::log(cost.words + 8) +
                                weight * std::log(1 + cost.ticks + waiting)) /
                                   (1 + weight);
}

bool Search::evaluate(Candidate &candidate) {
  Schedule &schedule = candidate.schedule;
  schedule = Scheduler(*candidate.graph, candidate.plan).run();
  if (schedule.succeeded)
    candidate.score = getScore(schedule.code, schedule.latency);
  return schedule.succeeded;
}

static int64_t getWork(const Candidate &candidate) {
  return candidate.graph->nodes.size() + 8;
}

/// Moves variables to memory until the plan succeeds or the work is spent.
bool Search::repair(Candidate &candidate, int64_t work) {
  while (!evaluate(candidate)) {
    work -= getWork(candidate);
    if (work < 0 || candidate.schedule.culprit == none)
      return false;
    candidate.plan.at(Plan::HomeOf, candidate.schedule.culprit) =
        uint8_t(Home::Memory);
  }
  return true;
}

/// Whether a variable is used once, by a plain node of its own block.
static bool isTemporary(const Graph &graph, const Variable &variable) {
  if (variable.node == none || variable.feeds != none)
    return false;
  const Node &node = graph.nodes[variable.node];
  return node.users.size() == 1 && graph.nodes[node.users[0]].kind < Node::If;
}

Candidate Search::start(Style style) {
  auto graph =
      std::make_shared<Graph>(selectInstructions(core, network, style, book));
  Candidate stacked{style, graph, Plan(*graph)}, stored = stacked;
  if (evaluate(stacked))
    return stacked;

  // The stacks are crowded. Spill as little as will do, or else all that lives
  // long, or else everything.
  auto spill = [&](bool temporariesToo) {
    for (auto [value, variable] : llvm::enumerate(graph->variables))
      if (temporariesToo || !isTemporary(*graph, variable))
        stored.plan.at(Plan::HomeOf, value) = uint8_t(Home::Memory);
    return repair(stored, baseWork / 4);
  };
  if (!spill(false) && !spill(true))
    llvm_unreachable("a plan that keeps everything in memory succeeds");
  return repair(stacked, baseWork / 2) && stacked.score < stored.score ? stacked
                                                                       : stored;
}

/// The node that a question is about, if any.
static NodeId getNode(const Graph &graph, const Plan::Question &question) {
  if (question.topic < Plan::FamilyRecipe)
    return graph.variables[question.subject].node;
  return question.topic < Plan::NodeRecipe ? none : question.subject;
}

/// Changes a few answers about nodes that lie close together, and often the
/// same answers about their twins. Returns the old answers.
Search::Changes Search::mutate(Candidate &candidate,
                               llvm::ArrayRef<Plan::Question> questions,
                               bool isForSpeed) {
  const Graph &graph = *candidate.graph;
  Changes changes;
  auto set = [&](Plan::Topic topic, uint32_t subject, uint8_t answer) {
    uint8_t &old = candidate.plan.at(topic, subject);
    changes.emplace_back(&old, std::exchange(old, answer));
  };
  auto pick = [&](unsigned numTries, auto getKey) {
    const Plan::Question *best = &questions[random() % questions.size()];
    while (--numTries)
      if (const Plan::Question &other = questions[random() % questions.size()];
          getKey(other) < getKey(*best))
        best = &other;
    return *best;
  };
  Plan::Question question =
      pick(isForSpeed ? 2 : 1, [](auto &other) { return -other.frequency; });
  bool withTwins = random() % 100 < 30;
  for (;;) {
    auto [topic, subject, numAnswers, frequency] = question;
    uint8_t answer =
        (candidate.plan.at(topic, subject) + 1 + random() % (numAnswers - 1)) %
        numAnswers;
    set(topic, subject, answer);
    NodeId id = getNode(graph, question);
    if (id != none && withTwins && graph.nodes[id].twin != none) {
      const Values &results = graph.nodes[id].results;
      for (NodeId twin = graph.nodes[id].twin; twin != id;
           twin = graph.nodes[twin].twin)
        set(topic,
            topic < Plan::FamilyRecipe
                ? graph.nodes[twin]
                      .results[llvm::find(results, subject) - results.begin()]
                : twin,
            answer);
    }
    if (random() % 100 >= 40)
      return changes;
    question = pick(4, [&](auto &other) {
      return std::abs(int64_t(getNode(graph, other)) - int64_t(id));
    });
  }
}

/// Walks among plans, accepting one that is worse by up to `tolerance` at first
/// and by nothing at last, and leaves the best that it met.
void Search::improve(Candidate &candidate, int64_t work, double tolerance) {
  Candidate trial = candidate;
  std::vector<Plan::Question> questions = candidate.plan.questions;
  double score = candidate.score;
  // Few questions are soon exhausted.
  int64_t numTrials = std::min<int64_t>(work / getWork(candidate),
                                        questions.size() * (1 + work / 600));
  for (int64_t left = numTrials; left > 0 && !questions.empty(); --left) {
    Changes changes = mutate(trial, questions,
                             score < misfit && objective != Objective::Size);
    if (evaluate(trial) &&
        trial.score <= score + tolerance * left / numTrials) {
      score = trial.score;
      questions = trial.plan.questions;
      if (score < candidate.score)
        candidate = trial;
    } else {
      for (auto [answer, previous] : llvm::reverse(changes))
        *answer = previous;
    }
  }
}

/// Replaces `winner` if another style does better with so much work.
void Search::tryStyle(Candidate &winner, const Style &style, int64_t work) {
  Candidate other = start(style), heir = other;
  heir.plan = Plan(*heir.graph);
  heir.plan.inherit(*heir.graph, winner.plan, *winner.graph);
  if (repair(heir, work / 4) && heir.score < other.score)
    other = std::move(heir);
  improve(other, work / 4, 0);
  // No plan makes up for a graph that is far slower, or far too large.
  constexpr double hopeless = 0.3;
  if (other.score < winner.score + hopeless ||
      (other.score >= misfit &&
       measure(other.schedule.code, scratch).words <= nearMiss))
    improve(other, work - work / 4, 0);
  if (other.score < winner.score)
    winner = std::move(other);
}

/// Flips each option for all ops at once, and keeps what helps.
Candidate Search::chooseStyle(const Style &first, int64_t work) {
  Candidate winner = start(first);
  improve(winner, work, 0);
  for (unsigned index = 0; index < Style::numGeneralOptions; ++index) {
    Style::Question question{Style::Option(index)};
    if (!winner.style.questions.contains(question))
      continue;
    Style style = winner.style;
    ++style.answers[question];
    tryStyle(winner, style, work);
  }
  return winner;
}

/// Tries other answers for single ops, as many as there is work for.
void Search::refineStyle(Candidate &winner, int64_t work) {
  std::vector<std::pair<Style::Question, unsigned>> changes;
  for (auto [question, numAnswers] : winner.style.questions)
    if (!winner.style.isRedundant(question))
      for (unsigned step = 1; step < numAnswers; ++step)
        changes.emplace_back(question,
                             winner.style.ask(question, numAnswers) + step);
  llvm::shuffle(changes.begin(), changes.end(), random);
  constexpr int64_t minTrials = 40;
  changes.resize(
      std::min<size_t>(changes.size(), work / (minTrials * getWork(winner))));
  for (auto [question, answer] : changes) {
    Style style = winner.style;
    style.answers[question] = answer;
    tryStyle(winner, style, work / int64_t(changes.size()));
  }
}

/// Finishes the code of `candidate`, and keeps it if it is the best so far.
void Search::offer(const Candidate &candidate) {
  auto consider = [&](const Code &code) {
    double score = getScore(code, candidate.schedule.latency);
    if (score <= bestScore) {
      bestScore = score;
      best = code;
    }
    return score;
  };
  auto considerWithTails = [&](Code code) {
    double score = consider(code);
    for (unsigned index = 0; score < misfit && index < code.steps.size();
         ++index) {
      std::optional<Code> longer = copyTail(code, index);
      if (double other = longer ? consider(*longer) : score;
          other < score - 1e-6) {
        score = other;
        code = std::move(*longer);
      }
    }
  };

  // A shorter way can need a longer address field, and so a word more.
  Code code = candidate.schedule.code;
  consider(code);
  // Far beyond a core's size, only a rough size is of any use.
  int64_t work = 30000;
  do {
    considerWithTails(shortenJumps(code));
    work -= code.steps.size();
  } while (work > 0 && foldRepetition(code));
}

/// A regular plan gains only when it is folded, so no walk would find it.
void Search::offerRegular(const Candidate &candidate) {
  constexpr unsigned minMessages = 8;
  if (llvm::count_if(candidate.graph->nodes,
                     [](const Node &node) {
                       return node.writes & portResource;
                     }) < minMessages ||
      candidate.graph->busiestPort == none)
    return;
  Candidate regular = start(candidate.style);
  regular.plan.isRegular = true;
  if (evaluate(regular))
    offer(regular);
}

/// Walks widely from `candidate` and from a fresh start, and leaves the better.
void Search::explore(Candidate &candidate, const Style &style, int64_t work) {
  Candidate fresh = chooseStyle(style, work / 16);
  for (Candidate *walker : {&candidate, &fresh}) {
    refineStyle(*walker, work / 2);
    improve(*walker, work / 3, 0.02);
    offer(*walker);
  }
  if (fresh.score < candidate.score)
    candidate = std::move(fresh);
}

Code Search::run(unsigned effort) {
  const Style usual;
  // Every effort begins like the one below, so it never ends with a worse
  // score.
  offer(start(usual));
  if (effort == 0 && bestScore < misfit)
    return std::move(best);

  Candidate candidate = chooseStyle(usual, baseWork / 6);
  offer(candidate);
  offerRegular(candidate);
  improve(candidate, baseWork, 0);
  offer(candidate);

  // A few words too many would cost another core, which is worth more work.
  if (bestScore >= misfit && measure(best, scratch).words <= nearMiss)
    explore(candidate, usual, 4 * baseWork);

  // The cores of a network share the rest of the work.
  int64_t work = baseWork * std::clamp(64 / network.numCores, 2U, 16U);
  unsigned numRounds = effort < 2 ? 0 : 1U << 4 * (effort - 2);
  for (unsigned round = 0; round < numRounds; ++round) {
    Style style = round % 2 ? usual : candidate.style;
    if (round % 2)
      for (unsigned index = 0; index < Style::numGeneralOptions; ++index)
        style.answers[{Style::Option(index)}] = random() % 3 == 0;
    explore(candidate, style, work);
  }
  return std::move(best);
}

Code codegen::generateCode(spatial::CoreOp core, const NetworkInfo &network,
                           const LowerToF18AOptions &options) {
  return Search(core, network, options.objective).run(options.effort);
}
