#include "pipeline/facts_file.h"

#include "facts/codec.h"
#include "pipeline/file.h"
#include "pipeline/wrong_file.h"
#include "support/error.h"
#include "wasm/framing.h"
#include "wasm/reader.h"

namespace whittle {
namespace {

std::vector<wasm::Frame> validateAndReadSections(ByteView file) {
  checkFileSize(file.size());
  rejectNonWasmFile(file);
  if (wasm::isComponent(file))
    throw Error(ErrorCode::WrongFile, "this is a component, and facts belong to the core modules in it");
  wasm::validateModule(file);
  return wasm::readFrames(file);
}

}  // namespace

std::string readFacts(ByteView file) {
  std::string json;
  for (const wasm::Frame& section : validateAndReadSections(file)) {
    if (section.name != facts::kSectionName) continue;
    try {
      if (!json.empty()) throw Error(ErrorCode::Malformed, "the module has more than one", 0);
      json = facts::toJson(facts::decodeSection(section.contents));
    } catch (Error& error) {
      error.message = "the compiler.facts section cannot be read: " + error.message;
      error.offset += section.getContentsStart();
      throw;
    }
  }
  return json.empty() ? "null" : json;
}

Bytes writeFacts(ByteView file, const Json* facts) {
  Bytes output(wasm::kModuleHeader.begin(), wasm::kModuleHeader.end());
  for (const wasm::Frame& section : validateAndReadSections(file))
    if (section.name != facts::kSectionName) output.insert(output.end(), section.bytes.begin(), section.bytes.end());
  if (facts != nullptr)
    wasm::appendCustomSection(output, facts::kSectionName, facts::encodeSection(facts::fromJson(*facts)));
  return output;
}

}  // namespace whittle
