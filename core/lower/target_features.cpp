#include "lower/target_features.h"

#include "context/policy.h"
#include "wasm/byte_reader.h"
#include "wasm/byte_writer.h"

namespace whittle::lower {
namespace {

using wasm::Feature;

constexpr u8 kDisallowed = '-';

wasm::Features findFeature(std::string_view name) {
  // LLVM's name for `memory.copy` and `memory.fill` alone.
  if (name == "bulk-memory-opt") return Feature::BulkMemory;
  if (name == "multivalue") return Feature::MultiValue;
  for (const LoweringInfo& info : kLowerings)
    if (name == info.name) return info.feature;
  return {};
}

/// Returns `payload` without the entries that enable `removed`, or `nullopt` if it is malformed.
std::optional<Bytes> removeEntries(ByteView payload, wasm::Features removed) {
  wasm::ByteReader reader(payload);
  wasm::VectorWriter kept;
  try {
    for (u32 remaining = reader.readLength(); remaining > 0; --remaining) {
      const u8 prefix = reader.readByte();
      const std::string_view name = reader.readName();
      if (prefix != kDisallowed && removed.has(findFeature(name))) continue;
      wasm::ByteWriter& entry = kept.addEntry();
      entry.writeByte(prefix);
      entry.writeName(name);
    }
    reader.expectEnd("section");
  } catch (const Error&) {
    return std::nullopt;
  }
  wasm::ByteWriter writer;
  kept.writeTo(writer);
  return std::move(writer).takeBytes();
}

}  // namespace

void removeFeatures(wasm::Module& module, wasm::Features removed) {
  if (removed.empty()) return;
  module.features = module.features.without(removed);
  for (wasm::CustomSection& section : module.customSections) {
    if (section.name != "target_features") continue;
    if (std::optional<Bytes> payload = removeEntries(section.payload, removed)) {
      section.storage = std::make_shared<const Bytes>(std::move(*payload));
      section.payload = *section.storage;
    }
  }
}

}  // namespace whittle::lower
