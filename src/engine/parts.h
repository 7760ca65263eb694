#pragma once

#include "engine/analyzer.h"
#include "engine/enroller.h"
#include "engine/judge.h"
#include "engine/roster.h"
#include "gallery/standby.h"
#include "likeness/engine.h"

namespace likeness {

struct Engine::Parts {
  Parts(EngineOptions given, std::unique_ptr<Standby> its_standby, const Pack& pack,
        bool is_fallback)
      : options(std::move(given)),
        standby(std::move(its_standby)),
        fallback(is_fallback),
        judge(pack),
        analyzer(pack, options.threads),
        memory(options.in_memory && options.gallery.empty()
                   ? BlankStore(ToGalleryModel(judge.model()))
                   : nullptr),
        roster(options.place(), judge,
               standby ? standby->OpenReader(ToGalleryModel(judge.model())) : memory,
               options.neighbours),
        enroller(options.place(), analyzer, judge, roster, options.threads, memory) {}

  EngineOptions options;
  std::unique_ptr<Standby> standby;  // Only for doors on PostgreSQL.
  bool fallback;
  Judge judge;
  Analyzer analyzer;
  std::shared_ptr<Store> memory;
  Roster roster;
  Enroller enroller;
};

}  // namespace likeness
