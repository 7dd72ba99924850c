// A vector with inline storage for its first `InlineCapacity` elements.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstring>
#include <initializer_list>
#include <new>
#include <span>
#include <utility>

#include "support/integers.h"

namespace whittle {

/// Elements are moved with `memcpy`, so `T` must be trivially relocatable, as `SmallVector` itself is.
template <typename T, u32 InlineCapacity>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { moveFrom(other); }
  ~SmallVector() { releaseStorage(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      releaseStorage();
      moveFrom(other);
    }
    return *this;
  }

  u32 size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return isInline() ? reinterpret_cast<T*>(storage_.items) : storage_.heap; }
  const T* data() const { return isInline() ? reinterpret_cast<const T*>(storage_.items) : storage_.heap; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

  auto& operator[](this auto& self, u32 index) {
    assert(index < self.size_);
    return self.data()[index];
  }
  auto& front(this auto& self) { return self[0]; }
  auto& back(this auto& self) { return self[self.size_ - 1]; }

  void push_back(T item) {
    if (size_ == capacity_) growStorage(capacity_ * 2);
    new (static_cast<void*>(data() + size_++)) T(std::move(item));
  }

  void pop_back() { truncate(size_ - 1); }
  void clear() { truncate(0); }

  void reserve(u32 capacity) {
    if (capacity > capacity_) growStorage(std::max(capacity, capacity_ * 2));
  }

  void append(std::span<const T> items) {
    reserve(size_ + count(items));
    // For a few items, a loop is faster than a call to `memcpy`.
    for (const T& item : items) new (static_cast<void*>(data() + size_++)) T(item);
  }

  void truncate(u32 size) {
    assert(size <= size_);
    std::destroy(begin() + size, end());
    size_ = size;
  }

  void insert(u32 index, T item) {
    push_back(std::move(item));
    std::rotate(begin() + index, end() - 1, end());
  }

  void erase(u32 index) {
    std::move(begin() + index + 1, end(), begin() + index);
    pop_back();
  }

  /// Removes the items that satisfy `predicate`, which is called once per item, in order.
  void eraseIf(auto predicate) {
    T* const items = data();
    u32 kept = 0;
    for (u32 i = 0, size = size_; i < size; ++i)
      if (!predicate(items[i])) items[kept++] = std::move(items[i]);
    truncate(kept);
  }

  friend bool operator==(const SmallVector& left, const SmallVector& right) {
    return left.size_ == right.size_ && std::equal(left.begin(), left.end(), right.begin());
  }

 private:
  bool isInline() const { return capacity_ == InlineCapacity; }

  [[gnu::noinline]] void growStorage(u32 capacity) {
    void* heap = ::operator new(sizeof(T) * capacity);
    std::memcpy(heap, static_cast<const void*>(data()), sizeof(T) * size_);
    if (!isInline()) ::operator delete(static_cast<void*>(storage_.heap));
    storage_.heap = static_cast<T*>(heap);
    capacity_ = capacity;
  }

  void releaseStorage() {
    clear();
    if (!isInline()) ::operator delete(static_cast<void*>(storage_.heap));
  }

  void moveFrom(SmallVector& other) {
    storage_ = other.storage_;
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, InlineCapacity);
  }

  u32 size_ = 0;
  u32 capacity_ = InlineCapacity;
  union Storage {
    T* heap = nullptr;
    alignas(T) std::byte items[sizeof(T) * InlineCapacity];
  } storage_;
};

}  // namespace whittle
