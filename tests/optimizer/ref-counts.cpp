// Linked lists with shared tails and naive reference counting, as a compiler would emit it: every pointer copy
// retains, and every scope exit releases.
#define HOST(name) __attribute__((import_module("host"), import_name(#name))) extern "C" void name
#define EXPORT(name) __attribute__((export_name(#name), noinline))

HOST(recordCall)(int kind);
HOST(recordFree)(int id);
HOST(recordValue)(int value);

struct Node {
  int count;
  int id;
  Node* next;
};

namespace {
Node pool[256];
Node* freeList;
int used;
}  // namespace

EXPORT(retain) void retain(Node* node) {
  recordCall(0);
  if (node != nullptr) ++node->count;
}

EXPORT(release) void release(Node* node) {
  recordCall(1);
  while (node != nullptr && --node->count == 0) {
    recordFree(node->id);
    Node* const next = node->next;
    *node = {0, -1, freeList};
    freeList = node;
    node = next;
  }
}

EXPORT(releaseShared) void releaseShared(Node* node) {
  recordCall(2);
  if (node != nullptr && --node->count == 0) __builtin_trap();
}

namespace {

class List {
 public:
  List() = default;
  List(int id, const List& tail) : node_(freeList != nullptr ? freeList : &pool[used++]) {
    if (node_ == freeList) freeList = node_->next;
    retain(tail.node_);
    *node_ = {1, id, tail.node_};
  }
  List(const List& other) : List(other.node_) {}
  List& operator=(List other) {
    Node* const old = node_;
    node_ = other.node_;
    other.node_ = old;
    return *this;
  }
  ~List() { release(node_); }

  explicit operator bool() const { return node_ != nullptr; }
  int head() const { return node_->id; }
  List tail() const { return List(node_->next); }
  unsigned hash() const { return static_cast<unsigned>(reinterpret_cast<unsigned long>(node_)) * 2654435761U; }

 private:
  explicit List(Node* node) : node_(node) { retain(node); }

  Node* node_ = nullptr;
};

// NOLINTBEGIN(performance-unnecessary-value-param): the test needs the copies.
int getHeadOr(List list, int fallback) { return list ? list.head() : fallback; }

unsigned computeHash(List list, int rounds) {
  unsigned hash = 0;
  for (int round = 0; round < rounds; ++round) hash = (hash % 2 == 0 ? hash / 2 : hash * 3) + list.hash();
  return hash;
}

List removeId(List list, int id) {
  if (!list) return list;
  return list.head() == id ? list.tail() : List(list.head(), removeId(list.tail(), id));
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace

EXPORT(run) void run(int length) {
  List list;
  for (int id = 0; id < length; ++id) list = List(id, list);
  for (int id = 0; id < length; id += 3) {
    list = removeId(list, id);
    for (List rest = list; rest; rest = rest.tail()) {
      const int head = getHeadOr(rest, -1);
      const unsigned hash = computeHash(rest, id);
      recordValue(head + static_cast<int>(hash % 7));
    }
  }
}
