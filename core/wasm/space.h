// The index spaces of a module.
#pragma once

#include <array>

#include "support/flags.h"

namespace whittle::wasm {

/// The first five have the values of the binary format's external kinds.
enum class Space : u8 { Function, Table, Memory, Global, Tag, Type, Element, Data };
inline constexpr u32 kSpaceCount = 8;
inline constexpr std::array kImportableSpaces{Space::Function, Space::Table, Space::Memory, Space::Global, Space::Tag};
inline constexpr std::array kSpaces{Space::Function, Space::Table, Space::Memory,  Space::Global,
                                    Space::Tag,      Space::Type,  Space::Element, Space::Data};

constexpr bool isImportable(Space space) { return space <= Space::Tag; }

using Spaces = Flags<Space>;
inline constexpr Spaces kAllSpaces = Spaces::fromBits((1U << kSpaceCount) - 1);

template <typename T>
struct PerSpace {
  auto& operator[](this auto&& self, Space space) { return self.values[static_cast<u8>(space)]; }

  std::array<T, kSpaceCount> values{};
};

}  // namespace whittle::wasm
