#include "context/pass_timer.h"

#include <algorithm>

#include "support/clock.h"

namespace whittle {

PassTimer::Scope::Scope(PassTimer* timer, std::string_view name)
    : timer_(timer), name_(name), startMilliseconds_(timer != nullptr ? readClockMilliseconds() : 0) {}

PassTimer::Scope::~Scope() {
  if (timer_ != nullptr)
    addTiming(timer_->timings_.getLocal(), {name_, readClockMilliseconds() - startMilliseconds_, 1});
}

void PassTimer::addTiming(std::vector<Timing>& totals, const Timing& timing) {
  const auto total = std::ranges::find(totals, timing.name, &Timing::name);
  if (total == totals.end()) return totals.push_back(timing);
  total->milliseconds += timing.milliseconds;
  total->runCount += timing.runCount;
}

void PassTimer::writeTimings(JsonWriter& json) const {
  std::vector<Timing> totals;
  timings_.forEach([&](const std::vector<Timing>& timings) {
    for (const Timing& timing : timings) addTiming(totals, timing);
  });
  json.writeObjects(totals, [&](const Timing& total) {
    json.writeKey("pass").writeString(total.name);
    json.writeKey("microseconds").writeNumber(static_cast<i64>(1000 * total.milliseconds));
    json.writeKey("runCount").writeNumber(total.runCount);
  });
}

}  // namespace whittle
