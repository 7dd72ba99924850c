#include "pipeline/debug_info.h"

#include <algorithm>

#include "pipeline/custom_sections.h"
#include "support/error.h"
#include "wasm/byte_writer.h"
#include "wasm/framing.h"

namespace whittle {
namespace {

/// Searches the raw bytes for the length-prefixed `name`, so it also works on components and malformed files.
bool containsSectionName(ByteView file, std::string_view name) {
  return asText(file).contains(static_cast<char>(name.size()) + std::string(name));
}

}  // namespace

bool shouldEmitLines(ByteView module, const Policy& policy) {
  return policy.debug == DebugMode::Lines && std::ranges::none_of(policy.stripSections, isDwarf) &&
         containsSectionName(module, ".debug_info");
}

void warnIfLinesMissing(ByteView file, const Policy& policy, RemarkLog& remarks) {
  if (policy.debug != DebugMode::Lines || containsSectionName(file, ".debug_info")) return;
  remarks.warn(containsSectionName(file, kDebugFileUrlSection)
                   ? "the output has no lines, as the input's DWARF is in another file; optimize that file instead"
                   : "the output has no lines, as the input has no DWARF; compile it with -g");
}

void emitLines(const Extensions& extensions, ByteView input, Result& result) try {
  for (std::string& warning : extensions.remapDebugInfo(input, *result.origins, result.offsets, result.bytes))
    result.report.remarks.warn(std::move(warning));
  for (const wasm::Frame& written : wasm::readFrames(result.bytes))
    if (isDwarf(written.name))
      std::erase_if(result.report.droppedSections, [&](const auto& dropped) { return dropped.name == written.name; });
} catch (const Error& error) {
  result.report.remarks.warn("the output has no lines, as the input's DWARF cannot be used: " + error.message);
}

void appendUrlSection(Bytes& module, std::string_view section, std::string_view url) {
  wasm::ByteWriter contents;
  contents.writeName(url);
  wasm::appendCustomSection(module, section, contents.getBytes());
}

void splitDebugFile(Result& result, std::string_view url) {
  result.debugFile = std::exchange(result.bytes, Bytes(wasm::kModuleHeader.begin(), wasm::kModuleHeader.end()));
  const std::vector<wasm::Frame> sections = wasm::readFrames(result.debugFile);
  const auto code = std::ranges::find(sections, wasm::Section::Code, &wasm::Frame::id);
  for (const wasm::Frame& section : sections) {
    const bool isAfterCode = code == sections.end() || section.start > code->start;
    if (isAfterCode && (isDwarf(section.name) || section.name == wasm::kNameSection)) continue;
    result.bytes.insert(result.bytes.end(), section.bytes.begin(), section.bytes.end());
  }
  appendUrlSection(result.bytes, kDebugFileUrlSection, url);
}

}  // namespace whittle
