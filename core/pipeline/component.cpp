// Soundness: a component refers to a core module's imports and exports by name. All exports are preserved, and a
// module with fewer imports is a subtype of the original.
#include "pipeline/component.h"

#include <array>
#include <utility>

#include "pipeline/build_id.h"
#include "pipeline/custom_sections.h"
#include "support/error.h"
#include "wasm/byte_writer.h"
#include "wasm/framing.h"

namespace whittle {
namespace {

constexpr wasm::Section kModuleSection{1};
constexpr wasm::Section kComponentSection{4};

void rejectModuleOnlyFields(const Policy& policy) {
  const auto rejectField = [](const std::string& field) {
    throw Error(ErrorCode::Policy, "policy." + field + " applies to one core module, and the input is a component");
  };
  if (policy.keepExports) rejectField("keepExports");
  if (!policy.dropExports.empty()) rejectField("dropExports");
  if (policy.debugFileUrl) rejectField("debugFileURL");
  if (policy.symbolMap) rejectField("symbolMap");
  if (policy.refCounts) rejectField("refCounts");
  if (policy.mapOffsets) rejectField("sourceMap");
  if (policy.trace != kNone) rejectField("trace");
  if (policy.debugCopy) rejectField("debugCopy");
}

/// Calls `visit` on the core module in `section`, and rebases the offset of an `Error` that it throws.
auto visitCoreModule(const wasm::Frame& section, const auto& visit) try {
  return visit(section.contents);
} catch (Error& error) {
  error.message = "in the core module at offset " + std::to_string(section.getContentsStart()) + ": " + error.message;
  if (error.offset != kNone) error.offset += section.getContentsStart();
  throw;
}

/// Buffers the output in chunks, so that a section size can be backpatched without moving the bytes after it.
class ChunkedWriter {
 public:
  struct SizeFixup {
    u32 chunk = 0;
    u32 sizeBefore = 0;
  };

  void append(ByteView bytes) {
    chunks_.back().writeBytes(bytes);
    size_ += count(bytes);
  }

  SizeFixup openSection(wasm::Section id) {
    append(std::array{std::to_underlying(id)});
    chunks_.emplace_back();
    return {count(chunks_) - 2, size_};
  }

  void closeSection(SizeFixup fixup) {
    const u32 payloadSize = size_ - fixup.sizeBefore;
    chunks_[fixup.chunk].writeLeb(payloadSize);
    size_ += getUlebSize(payloadSize);
  }

  Bytes joinChunks() const {
    Bytes joined;
    joined.reserve(size_);
    for (const wasm::ByteWriter& chunk : chunks_)
      joined.insert(joined.end(), chunk.getBytes().begin(), chunk.getBytes().end());
    return joined;
  }

 private:
  std::vector<wasm::ByteWriter> chunks_{1};
  u32 size_ = 0;
};

class ComponentRewriter {
 public:
  ComponentRewriter(ByteView input, const Policy& policy, ProgressListener onProgress, ModuleOptimizer optimizeModule)
      : input_(input), policy_(policy), onProgress_(onProgress), optimizeModule_(optimizeModule), report_(policy) {}

  Result rewriteComponent() && {
    output_.append(wasm::kComponentHeader);
    for (u32 offset = wasm::kHeaderSize; offset < input_.size() || !nested_.empty();) {
      if (!nested_.empty() && offset == nested_.back().end) {
        output_.closeSection(nested_.back().fixup);
        nested_.pop_back();
      } else {
        offset = rewriteSection(wasm::readFrame(nested_.empty() ? input_ : input_.first(nested_.back().end), offset));
      }
    }
    Bytes bytes = output_.joinChunks();
    report_.inputSize = count(input_);
    report_.outputSize = count(bytes);
    return {{.bytes = std::move(bytes)}, std::move(report_)};
  }

 private:
  struct NestedComponent {
    u32 end;
    ChunkedWriter::SizeFixup fixup;
  };

  /// Returns the offset of the next section, which is inside `section` if that is a nested component.
  u32 rewriteSection(const wasm::Frame& section) {
    if (section.id == kComponentSection) {
      if (!wasm::isComponent(section.contents))
        throw Error(ErrorCode::Malformed, "expected a nested component's header", section.getContentsStart());
      nested_.push_back({section.end, output_.openSection(section.id)});
      output_.append(wasm::kComponentHeader);
      return section.getContentsStart() + wasm::kHeaderSize;
    }
    if (section.id == kModuleSection) {
      const ChunkedWriter::SizeFixup fixup = output_.openSection(section.id);
      output_.append(optimizeCoreModule(section));
      output_.closeSection(fixup);
    } else if (!dropStaleSection(section)) {
      output_.append(section.bytes);
    }
    return section.end;
  }

  /// A component's signature or build id covers its modules' bytes, so optimization invalidates it.
  bool dropStaleSection(const wasm::Frame& section) {
    const std::string_view name = section.name;
    if (!isSignature(name) && name != kBuildIdSection) return false;
    report_.droppedSections.push_back(
        {std::string(name), count(section.contents),
         std::string(isSignature(name) ? kStaleSignatureReason : "it identifies the input")});
    return true;
  }

  Bytes optimizeCoreModule(const wasm::Frame& section) {
    const u32 base = section.getContentsStart();
    if (!wasm::isModule(section.contents)) throw Error(ErrorCode::Malformed, "expected a core module's header", base);
    Result result = visitCoreModule(section, [&](ByteView module) {
      return optimizeModule_(module, policy_, [&](double fraction) {
        if (onProgress_) onProgress_((base + (fraction * count(module))) / count(input_));
      });
    });
    report_.mergeReport(std::move(result.report), base);
    return std::move(result.bytes);
  }

  ByteView input_;
  const Policy& policy_;
  ProgressListener onProgress_;
  ModuleOptimizer optimizeModule_;
  Report report_;
  ChunkedWriter output_;
  std::vector<NestedComponent> nested_;
};

}  // namespace

Result optimizeComponent(ByteView input, const Policy& policy, ProgressListener onProgress,
                         ModuleOptimizer optimizeModule) {
  rejectModuleOnlyFields(policy);
  return ComponentRewriter(input, policy, onProgress, optimizeModule).rewriteComponent();
}

void forEachCoreModule(ByteView component, FunctionRef<void(ByteView)> visit) {
  for (u32 offset = wasm::kHeaderSize; offset < component.size();) {
    const wasm::Frame section = wasm::readFrame(component, offset);
    const bool isNested = section.id == kComponentSection && wasm::isComponent(section.contents);
    offset = isNested ? section.getContentsStart() + wasm::kHeaderSize : section.end;
    if (section.id == kModuleSection) visitCoreModule(section, visit);
  }
}

}  // namespace whittle
