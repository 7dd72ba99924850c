#include "dwarf/units.h"

#include "dwarf/line_program.h"
#include "dwarf/unit.h"
#include "support/sort.h"

namespace whittle::dwarf {
namespace {

/// A subprogram entry. It inherits missing attributes from the entry at `origin`, which may be later or in any unit.
struct Declaration {
  u32 offset;
  u64 origin;
  std::string_view name;
  std::string_view linkageName;
  Position position;
  u32 subprogram = kNone;
};

/// A function or an inlined call that has code.
struct Scope {
  u64 declaration;
  u32 parent;
  Position call;
  u32 depth;
  Range body;  ///< The function body that contains the scope.
};

struct Extent {
  Range range;
  u32 scope;
};

struct UnitsReader {
  AddressMap readAddressMap(std::vector<std::string>& warnings) {
    for (ByteReader section(input.info); !section.isAtEnd();) {
      ByteReader unitReader = section;
      // After an invalid unit length, the offset of the next unit is unknown.
      if (!tryReadUnit([&] { readUnit(section); })) break;
      tryReadUnit([&] { readCompilationUnit(unitReader); });
    }
    checkMismatchRatio(matchedFunctionCount, mismatchedFunctionCount);
    // Mismatched functions or invalid sequences suggest that code has moved, so verify the other sequences too.
    if (mismatchedFunctionCount > 0 || input.invalidSequenceCount > 0)
      input.invalidSequenceCount += static_cast<u32>(
          std::erase_if(sequences, [&](const Sequence& rows) { return !isFunctionEnd(rows.back().address); }));
    if (sequences.empty() && firstUnitError) throwMalformed(*firstUnitError);
    if (sequences.empty() && input.invalidSequenceCount > 0)
      throwMalformed("no line sequence matches the code section");
    // Skeleton units have no function entries, so the check uses the line sequences instead.
    if (matchedFunctionCount == 0) checkMismatchRatio(count(sequences), input.invalidSequenceCount);
    addWarnings(warnings);
    return {mergeSequences(std::move(sequences)), flattenScopes(createFrames())};
  }

  /// Throws if `mismatchCount` is so high relative to `matchCount` that the matches are probably coincidental.
  static void checkMismatchRatio(u32 matchCount, u32 mismatchCount) {
    if (mismatchCount > std::max(matchCount / 8, std::min(matchCount, 1U)))
      throwMalformed("it describes other code; a tool modified the module without updating the DWARF");
  }

  /// If `read` finds malformed DWARF, discards the scopes that it added and returns false.
  bool tryReadUnit(const auto& read) {
    const size_t scopeCount = scopes.size();
    const size_t extentCount = extents.size();
    const std::optional<Error> error = catchDwarfError(read);
    if (!error) return true;
    scopes.resize(scopeCount);
    extents.resize(extentCount);
    ++malformedUnitCount;
    if (!firstUnitError) firstUnitError = error->message;
    return false;
  }

  void readCompilationUnit(ByteReader& section) {
    Unit unit(input, section, abbreviations);
    const bool hasCode = unit.root.low || unit.root.ranges;
    files.clear();
    if (const Value& program = unit.root.lineProgram) {
      std::vector<Sequence> unitSequences;
      files = readLineProgram(input, program.number, unit.encoding, unit.getString(unit.root.directory), sources,
                              unitSequences);
      // A type unit shares the line program of its compilation unit, and needs only the files.
      if (hasCode)
        for (Sequence& sequence : unitSequences) sequences.push_back(std::move(sequence));
    }
    // With -fsplit-dwarf-inlining, a skeleton unit has the inlined calls as children.
    if (hasCode && unit.root.dwoName && !unit.root.hasChildren) ++skeletonUnitCount;
    readEntries(unit);
  }

  void addWarnings(std::vector<std::string>& warnings) const {
    const auto warnSkippedItems = [&](u32 skippedCount, std::string_view noun, const std::string& consequence) {
      if (skippedCount > 0)
        warnings.push_back("skipped " + std::to_string(skippedCount) + " invalid " + std::string(noun) +
                           (skippedCount == 1 ? "" : "s") + " in the input's DWARF; " + consequence);
    };
    warnSkippedItems(input.invalidRangeCount, "address range", "the affected code may lack inlined frames");
    warnSkippedItems(input.invalidSequenceCount, "line sequence", "the affected code lacks lines");
    warnSkippedItems(malformedUnitCount, "unit", "the first error is: " + firstUnitError.value_or(""));
    if (exceedsInlineDepth)
      warnings.push_back("the output lacks frames for calls that the input's DWARF inlines more than " +
                         std::to_string(Sources::kMaxInlineDepth) + " levels deep");
    if (skeletonUnitCount > 0)
      warnings.emplace_back(
          "the input has split DWARF, whose .dwo and .dwp files are not read, so the output lacks frames for calls "
          "that the compiler inlined; compile without -gsplit-dwarf");
  }

  /// Returns whether `address` is the end of `body`. Some rewriting tools end a function's range one byte early.
  static bool isEndOfBody(u32 address, Range body) { return address <= body.end && address + 1 >= body.end; }

  bool isFunctionEnd(u32 address) const {
    return isEndOfBody(address, input.layout.bodies[input.layout.findBodyIndex(address - 1)]);
  }

  Position getPosition(const Entry& entry) const {
    const u32 file = entry.file && entry.file.number < files.size() ? files[entry.file.number] : kNone;
    return {file, static_cast<u32>(entry.line.number), static_cast<u32>(entry.column.number)};
  }

  void readEntries(Unit& unit) {
    // The enclosing scope for the children of each ancestor entry.
    std::vector<u32> scopeStack{kNone};
    while (!unit.isAtEnd() && !scopeStack.empty()) {
      const std::optional<Entry> entry = unit.readEntry();
      if (!entry) {
        scopeStack.pop_back();
        continue;
      }
      u32 scope = scopeStack.back();
      const u64 origin = entry->origin.kind == Value::Kind::Reference ? entry->origin.number : kNone;
      if (entry->tag == Tag::Subprogram) {
        declarations.push_back({entry->offset, origin, unit.getString(entry->name), unit.getString(entry->linkageName),
                                getPosition(*entry)});
        scope = addFunction(unit, *entry);
      } else if (entry->tag == Tag::InlinedSubroutine && scope != kNone) {
        scope = addInlinedCall(unit, *entry,
                               {origin, scope, getPosition(*entry), scopes[scope].depth + 1, scopes[scope].body});
      }
      if (entry->hasChildren) scopeStack.push_back(scope);
    }
  }

  u32 addFunction(Unit& unit, const Entry& entry) {
    const u32 previousInvalidCount = input.invalidRangeCount;
    const std::vector<Range> ranges = unit.collectRanges(entry);
    if (ranges.empty()) {
      if (input.invalidRangeCount > previousInvalidCount) ++mismatchedFunctionCount;
      return kNone;
    }
    const Range body = input.layout.bodies[input.layout.findBodyIndex(ranges[0].start)];
    if (!isEndOfBody(ranges.back().end, body)) {
      ++mismatchedFunctionCount;
      ++input.invalidRangeCount;
      return kNone;
    }
    ++matchedFunctionCount;
    return addScope({entry.offset, kNone, {}, 0, body}, ranges);
  }

  u32 addInlinedCall(Unit& unit, const Entry& entry, const Scope& scope) {
    if (scope.depth > Sources::kMaxInlineDepth) {
      exceedsInlineDepth = true;
      return kNone;
    }
    const u32 previousInvalidCount = input.invalidRangeCount;
    std::vector<Range> ranges = unit.collectRanges(entry);
    input.invalidRangeCount += static_cast<u32>(std::erase_if(
        ranges, [&](Range range) { return range.start < scope.body.start || range.end > scope.body.end; }));
    // A call with only invalid ranges is still the caller of its children, whose ranges may be valid.
    return ranges.empty() && input.invalidRangeCount == previousInvalidCount ? kNone : addScope(scope, ranges);
  }

  u32 addScope(const Scope& scope, std::span<const Range> ranges) {
    for (const Range range : ranges) extents.push_back({range, count(scopes)});
    scopes.push_back(scope);
    return count(scopes) - 1;
  }

  Declaration* findDeclaration(u64 offset) {
    const auto found = std::ranges::lower_bound(declarations, offset, {}, &Declaration::offset);
    return found != declarations.end() && found->offset == offset ? &*found : nullptr;
  }

  u32 resolveSubprogram(u64 offset) {
    // The usual chain is: concrete instance, abstract instance, member declaration.
    constexpr u32 kMaxChainLength = 4;
    Declaration* first = findDeclaration(offset);
    if (first != nullptr && first->subprogram != kNone) return first->subprogram;
    Subprogram merged;
    const Declaration* part = first;
    for (u32 depth = 0; part != nullptr && depth < kMaxChainLength; ++depth, part = findDeclaration(part->origin)) {
      if (merged.name.empty()) merged.name = part->name;
      if (merged.linkageName.empty()) merged.linkageName = part->linkageName;
      if (merged.declaration.file == kNone) merged.declaration.file = part->position.file;
      if (merged.declaration.line == 0) merged.declaration.line = part->position.line;
    }
    input.consumeBudget(merged.name.size() + merged.linkageName.size());
    const u32 subprogram = sources.subprograms.addItem(std::move(merged));
    if (first != nullptr) first->subprogram = subprogram;
    return subprogram;
  }

  /// Returns the frame index of each scope.
  std::vector<u32> createFrames() {
    std::vector<u32> frames;
    for (const auto& [declaration, parent, call, depth, body] : scopes) {
      const u32 subprogram = resolveSubprogram(declaration);
      frames.push_back(parent == kNone ? sources.frames.addItem({subprogram})
                                       : sources.addInlinedFrame(subprogram, {frames[parent], call}));
    }
    return frames;
  }

  /// Maps each address to the frame of its innermost scope. For equal start addresses, the later scope is the inner.
  std::vector<Row<u32>> flattenScopes(const std::vector<u32>& frames) {
    sortAscending(extents, [](const Extent& extent) { return extent.range.start; });
    std::vector<Row<u32>> rows;
    std::vector<Extent> active;
    const auto closeScopesUntil = [&](u64 address) {
      while (!active.empty() && active.back().range.end <= address) {
        const u32 end = std::max(active.back().range.end, rows.back().address);
        active.pop_back();
        rows.push_back({end, active.empty() ? kNone : frames[active.back().scope]});
      }
    };
    for (const Extent& extent : extents) {
      closeScopesUntil(extent.range.start);
      active.push_back(extent);
      rows.push_back({extent.range.start, frames[extent.scope]});
    }
    closeScopesUntil(kNone);
    return rows;
  }

  Input input;
  Sources& sources;
  std::map<u64, Abbreviations> abbreviations;
  std::vector<u32> files;  ///< The file table of the current unit.
  std::vector<Sequence> sequences;
  std::vector<Declaration> declarations;
  std::vector<Scope> scopes;
  std::vector<Extent> extents;
  u32 matchedFunctionCount = 0;
  u32 mismatchedFunctionCount = 0;  ///< Functions whose range does not match a body in the code section.
  u32 malformedUnitCount = 0;
  u32 skeletonUnitCount = 0;
  bool exceedsInlineDepth = false;
  std::optional<std::string> firstUnitError;
};

}  // namespace

AddressMap readUnits(const Layout& layout, Sources& sources, std::vector<std::string>& warnings) {
  return UnitsReader{Input(layout), sources}.readAddressMap(warnings);
}

}  // namespace whittle::dwarf
