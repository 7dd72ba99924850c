// Accumulates the run time of each pass, for `timePasses`.
#pragma once

#include <string_view>
#include <vector>

#include "support/json.h"
#include "support/parallel.h"

namespace whittle {

class PassTimer {
 public:
  /// Adds its lifetime to the time of `name`, unless `timer` is null. Any thread may create one.
  class Scope {
   public:
    Scope(PassTimer* timer, std::string_view name);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    PassTimer* timer_;
    std::string_view name_;
    double startMilliseconds_;
  };

  /// Writes the totals over all threads.
  void writeTimings(JsonWriter& json) const;

 private:
  struct Timing {
    std::string_view name;
    double milliseconds;
    u32 runCount;
  };

  static void addTiming(std::vector<Timing>& totals, const Timing& timing);

  PerThread<std::vector<Timing>> timings_;
};

}  // namespace whittle
