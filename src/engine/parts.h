#pragma once

#include "engine/analyzer.h"
#include "engine/enroller.h"
#include "engine/judge.h"
#include "engine/roster.h"
#include "likeness/engine.h"

namespace likeness {

struct Engine::Parts {
  Parts(EngineOptions given, const Pack& pack, bool is_fallback)
      : options(std::move(given)),
        fallback(is_fallback),
        judge(pack),
        analyzer(pack, options.threads),
        roster(options.gallery, judge, nullptr, options.neighbours),
        enroller(options.gallery, analyzer, judge, roster, options.threads) {}

  EngineOptions options;
  bool fallback;
  Judge judge;
  Analyzer analyzer;
  Roster roster;
  Enroller enroller;
};

}  // namespace likeness
