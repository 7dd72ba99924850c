// The source of maze.wasm, which is the LLVM output without post-link optimization:
//
//   em++ -O2 -fno-exceptions -c maze.cpp -o maze.o
//   wasm-ld --no-entry --no-demangle maze.o -o maze.wasm
#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

// A minimal runtime, so that the module has no imports and the playground can run it.
namespace {
alignas(16) char heap[1 << 24];
std::size_t heapUsed = 0;
}  // namespace

void* operator new(std::size_t size) {
  if (size > sizeof heap - heapUsed) __builtin_trap();
  return heap + std::exchange(heapUsed, heapUsed + ((size + 15) & ~std::size_t{15}));
}
void operator delete(void* /*block*/) noexcept {}
void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}
void std::__libcpp_verbose_abort(const char* /*format*/, ...) { __builtin_trap(); }
extern "C" void abort() { __builtin_trap(); }

namespace maze {

struct Passage {
  int from;
  int to;
  int cost;
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  int below(int limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 33) % static_cast<std::uint64_t>(limit));
  }

 private:
  std::uint64_t state_;
};

std::vector<Passage> allPassages(int side, Random& random) {
  std::vector<Passage> passages;
  for (int cell = 0; cell < side * side; ++cell) {
    if (cell % side + 1 < side) passages.push_back({cell, cell + 1, 1 + random.below(99)});
    if (cell / side + 1 < side) passages.push_back({cell, cell + side, 1 + random.below(99)});
  }
  return passages;
}

/// Kruskal's algorithm.
std::multimap<int, Passage> carve(int side, int seed) {
  Random random(seed);
  std::vector<Passage> passages = allPassages(side, random);
  std::sort(passages.begin(), passages.end(), [](Passage left, Passage right) { return left.cost < right.cost; });
  std::vector<int> rooms(side * side);
  std::iota(rooms.begin(), rooms.end(), 0);
  const auto roomOf = [&](int cell) {
    while (rooms[cell] != cell) cell = rooms[cell] = rooms[rooms[cell]];
    return cell;
  };
  std::multimap<int, Passage> open;
  for (const auto [from, to, cost] : passages) {
    if (roomOf(from) == roomOf(to)) continue;
    rooms[roomOf(from)] = roomOf(to);
    open.insert({from, {from, to, cost}});
    open.insert({to, {to, from, cost}});
  }
  return open;
}

/// Dijkstra's algorithm.
std::map<int, int> distances(const std::multimap<int, Passage>& passages) {
  std::map<int, int> known;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> frontier;
  for (frontier.emplace(0, 0); !frontier.empty();) {
    const auto [distance, cell] = frontier.top();
    frontier.pop();
    if (!known.emplace(cell, distance).second) continue;
    for (auto [exit, end] = passages.equal_range(cell); exit != end; ++exit)
      frontier.emplace(distance + exit->second.cost, exit->second.to);
  }
  return known;
}

}  // namespace maze

[[clang::export_name("shortestPath")]] int shortestPath(int side, int seed) {
  return maze::distances(maze::carve(side, seed))[side * side - 1];
}

[[clang::export_name("deadEnds")]] int deadEnds(int side, int seed) {
  const auto passages = maze::carve(side, seed);
  int found = 0;
  for (int cell = 0; cell < side * side; ++cell) found += passages.count(cell) == 1 ? 1 : 0;
  return found;
}
