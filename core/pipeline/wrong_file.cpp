#include "pipeline/wrong_file.h"

#include <algorithm>
#include <string>

#include "support/error.h"
#include "wasm/framing.h"

namespace whittle {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view prefix;
  std::string_view diagnosis;
};

constexpr std::string_view kTextFormat = "is in WebAssembly's text format; assemble it first, with wat2wasm for one";
constexpr std::string_view kBindgenInput =
    "has yet to be processed by wasm-bindgen; run that first, and optimize its *_bg.wasm. With wasm-pack, set "
    "`wasm-opt = false` in Cargo.toml and use the bundler plugin";
constexpr std::string_view kAdapter =
    "is a component adapter, such as that for WASI preview 1, which jco and wasm-tools need as it is; optimize "
    "the component that they make with it";

constexpr auto kBinarySignatures = std::to_array<Signature>({
    {"\x1f\x8b", "is compressed with gzip; decompress it first"},
    {"\x28\xb5\x2f\xfd", "is compressed with Zstandard; decompress it first"},
    {"PK\3\4", "is a zip archive; take the module out of it first"},
    {"!<arch>\n", "is a static library; link it first, and optimize the result"},
    {"BC\xc0\xde", "is LLVM bitcode; compile and link it first"},
    {"\177ELF", "is a native ELF binary; build for a WebAssembly target"},
    {"\xef\xbb\xbf\0asm"sv, "is a module that was saved as text, which damages it; copy it again as binary"},
});

/// Prefixes are lowercase.
constexpr auto kTextSignatures = std::to_array<Signature>({
    {"version https://git-lfs", "is a Git LFS pointer; run `git lfs pull` to fetch the module"},
    {"(", kTextFormat},
    {";;", kTextFormat},
    {"<?xml", "is an XML document, perhaps a server's error page; check the URL that it came from"},
    {"<", "is an HTML page, perhaps a server's error page; check the URL that it came from"},
    {"{", "is JSON, perhaps a source map or a server's error"},
    {"agfzbq", "is a module in base64; decode it first"},
    {"data:", "is a data URL; decode it first"},
});

/// Returns the start of `file` in lowercase, without a byte order mark, leading whitespace or UTF-16 zero bytes.
std::string normalizePrefix(std::string_view file) {
  constexpr size_t kMaxPrefixBytes = 64;
  const size_t start = std::min(file.find_first_not_of("\xef\xbb\xbf\xff\xfe \t\r\n\0"sv), file.size());
  std::string text;
  for (const char character : file.substr(start, kMaxPrefixBytes)) {
    if (character != '\0')
      text += character >= 'A' && character <= 'Z' ? static_cast<char>(character | 0x20) : character;
  }
  return text;
}

[[noreturn]] void rejectFile(std::string_view diagnosis, u32 offset = 0) {
  throw Error(ErrorCode::WrongFile, "the file " + std::string(diagnosis), offset);
}

}  // namespace

void rejectNonWasmFile(ByteView file) {
  const std::string_view bytes = asText(file);
  const std::string_view magic = asText(wasm::kMagic);
  if (bytes.empty()) rejectFile("is empty");
  if (bytes.size() < wasm::kHeaderSize && magic.starts_with(bytes.substr(0, magic.size())))
    throw Error(ErrorCode::Malformed, "the file is truncated in its header", count(file));
  if (bytes.starts_with(magic)) return;

  for (const auto& [prefix, diagnosis] : kBinarySignatures)
    if (bytes.starts_with(prefix)) rejectFile(diagnosis);
  const std::string text = normalizePrefix(bytes);
  for (const auto& [prefix, diagnosis] : kTextSignatures)
    if (text.starts_with(prefix)) rejectFile(diagnosis);
  rejectFile(R"(is not WebAssembly: it does not start with the magic bytes "\0asm")");
}

void rejectIntermediateModule(ByteView module) {
  u32 bindgenOffset = kNone;
  u32 componentTypeOffset = kNone;
  bool importsMainModule = false;
  // The scan continues after a match, so that a truncation error takes precedence.
  for (u32 offset = wasm::kHeaderSize; offset < module.size();) {
    const wasm::Frame section = wasm::readFrame(module, offset);
    const std::string_view imports = section.id == wasm::Section::Import ? asText(section.contents) : ""sv;
    // The import module name is insufficient: wasm-bindgen's final output for Node also imports from it.
    if (imports.contains("\x18__wbindgen_placeholder__\x13__wbindgen_describe") ||
        section.name.starts_with("__wasm_bindgen_unstable"))
      bindgenOffset = std::min(bindgenOffset, offset);
    if (section.name.starts_with("component-type")) componentTypeOffset = std::min(componentTypeOffset, offset);
    if (imports.contains("\x0f__main_module__")) importsMainModule = true;
    offset = section.end;
  }
  if (bindgenOffset != kNone) rejectFile(kBindgenInput, bindgenOffset);
  // The component linker looks up an adapter's globals by name, and rewrites the code that uses them. An adapter that
  // has been linked into a component still has the import, but no longer the section.
  if (componentTypeOffset != kNone && importsMainModule) rejectFile(kAdapter, componentTypeOffset);
}

}  // namespace whittle
