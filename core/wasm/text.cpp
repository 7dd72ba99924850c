// Prints functions and modules. Types and instructions are printed by text_printer.cpp.
#include "wasm/text.h"

#include <algorithm>
#include <utility>

#include "wasm/labels.h"
#include "wasm/text_printer.h"

namespace whittle::wasm {
namespace {

/// Keeps the output size linear in the code size, regardless of nesting depth.
constexpr u32 kMaxIndentDepth = 40;

class ModulePrinter : public TextPrinter {
 public:
  explicit ModulePrinter(const Module& module) : TextPrinter(module), module_(module) {}

  std::vector<TextLine> printFunction(u32 index, const Function& function) {
    std::vector<TextLine> lines;
    const auto endLine = [&](u32 depth, u32 origin) {
      lines.push_back({std::string(std::size_t{2} * std::min(depth, kMaxIndentDepth), ' ').append(text, 1), origin});
      text.clear();
    };
    printEntity(Space::Function, index);
    endLine(0, kNone);
    printValueTypes("local", function.locals);
    if (!text.empty()) endLine(1, kNone);
    u32 depth = 1;
    for (const Instruction& instruction : function.code.instructions) {
      if (startsArm(instruction.op) || closesConstruct(instruction.op)) --depth;
      if (depth == 0) break;
      printInstruction(function.code, instruction);
      endLine(depth, instruction.origin);
      if (startsArm(instruction.op) || opensConstruct(instruction.op)) ++depth;
    }
    lines.push_back({")", function.code.instructions.empty() ? kNone : function.code.instructions.back().origin});
    return lines;
  }

  std::string printModule() && {
    markDuplicateNames();
    for (const TypeSpace::Group group : module_.types.getGroups()) printTypeGroup(group);
    for (const auto [import, space, index] : collectImports(module_)) {
      printToken("(import " + quoteName(import->module) + " " + quoteName(import->field));
      printEntity(space, index);
      endField("))");
    }
    for (const Space space : {Space::Table, Space::Memory, Space::Tag, Space::Global}) printDefinitions(space);
    for (const Export& exported : module_.exports) {
      printToken("(export " + quoteName(exported.name));
      printKeywordReference(getKeyword(exported.space), exported.space, exported.index);
      endField(")");
    }
    if (module_.start != kNone) {
      printKeywordReference("start", Space::Function, module_.start);
      endField("");
    }
    for (u32 index = 0; index < module_.elements.size(); ++index) printElementSegment(index);
    for (u32 index = 0; index < module_.functions.size(); ++index) {
      if (module_.functions[index].import) continue;
      for (const TextLine& line : printFunction(index, module_.functions[index]))
        fields_.append("  ").append(line.text).append("\n");
    }
    for (u32 index = 0; index < module_.data.size(); ++index) printDataSegment(index);
    return "(module\n" + fields_ + ")\n";
  }

 private:
  void endField(std::string_view closing) {
    fields_.append(" ").append(text).append(closing).append("\n");
    text.clear();
  }

  void openField(Space space, u32 index) {
    text.append(" (").append(getKeyword(space));
    const std::string name = getIdentifier(space, index);
    printToken(name.empty() ? "(;" + std::to_string(index) + ";)" : name);
  }

  void printStorageType(ValType type, bool isMutable) {
    if (!isMutable) return printValueType(type);
    printValueTypes("mut", std::array{type});
  }

  void printDefinedType(const DefinedType& type) {
    const bool isSub = !type.isFinal || type.supertype != kNone;
    if (isSub) printToken(type.isFinal ? "(sub final" : "(sub");
    if (type.supertype != kNone) printReference(Space::Type, type.supertype);
    printToken(std::array{"(func", "(struct", "(array"}[std::to_underlying(type.kind)]);
    printSignature(type);
    for (const Field field : type.fields) {
      if (type.kind == DefinedType::Kind::Struct) printToken("(field");
      printStorageType(field.type, field.isMutable);
      if (type.kind == DefinedType::Kind::Struct) text += ')';
    }
    text += isSub ? "))" : ")";
  }

  void printTypeGroup(TypeSpace::Group group) {
    if (group.size != 1) endField(" (rec");
    for (u32 index = group.first; index < group.first + group.size; ++index) {
      if (group.size != 1) text += "  ";
      openField(Space::Type, index);
      printDefinedType(module_.types[index]);
      endField(")");
    }
    if (group.size != 1) endField(" )");
  }

  void printLimits(const Limits& limits) {
    if (limits.is64) printToken("i64");
    printNumber(limits.minimum);
    if (limits.maximum) printNumber(*limits.maximum);
  }

  void printEntity(Space space, u32 index) {
    openField(space, index);
    switch (space) {
      case Space::Table: printLimits(module_.tables[index].limits); return printValueType(module_.tables[index].type);
      case Space::Memory:
        printLimits(module_.memories[index].limits);
        if (module_.memories[index].isShared) printToken("shared");
        if (const u8 log2 = module_.memories[index].pageSizeLog2; log2 != kDefaultPageSizeLog2)
          printToken("(pagesize " + std::to_string(1U << log2) + ")");
        return;
      case Space::Global: return printStorageType(module_.globals[index].type, module_.globals[index].isMutable);
      default: {
        const u32 type = module_.getSignatureIndex(space, index);
        printKeywordReference("type", Space::Type, type);
        return printSignature(module_.types[type]);
      }
    }
  }

  void printExpressions(const Code& code, std::string_view opening = "", std::string_view closing = "") {
    bool isOpen = false;
    for (const Instruction& instruction : code.instructions) {
      if (!std::exchange(isOpen, instruction.op != Op::End)) text += opening;
      if (isOpen) printInstruction(code, instruction);
      if (!isOpen) text += closing;
    }
  }

  void printDefinitions(Space space) {
    for (u32 index = 0; index < module_.getCount(space); ++index) {
      if (module_.getEntity(space, index).import) continue;
      printEntity(space, index);
      if (space == Space::Global) printExpressions(module_.globals[index].initializer);
      if (space == Space::Table) printExpressions(module_.tables[index].initializer.value_or(Code()));
      endField(")");
    }
  }

  void printElementSegment(u32 index) {
    const ElementSegment& segment = module_.elements[index];
    openField(Space::Element, index);
    if (segment.mode == SegmentMode::Declared) printToken("declare");
    if (segment.mode == SegmentMode::Active && segment.table != 0)
      printKeywordReference("table", Space::Table, segment.table);
    printExpressions(segment.offset, " (offset", ")");
    if (segment.isListOfFunctions()) {
      printToken("func");
      for (const Instruction& item : segment.items.instructions)
        if (item.op == Op::RefFunc) printReference(Space::Function, item.index);
    } else {
      printValueType(segment.type);
      printExpressions(segment.items, " (item", ")");
    }
    endField(")");
  }

  void printDataSegment(u32 index) {
    const DataSegment& segment = module_.data[index];
    openField(Space::Data, index);
    if (segment.mode == SegmentMode::Active && segment.memory != 0)
      printKeywordReference("memory", Space::Memory, segment.memory);
    printExpressions(segment.offset, " (offset", ")");
    printToken(quoteBytes(asText(segment.bytes)));
    endField(")");
  }

  const Module& module_;
  std::string fields_;
};

}  // namespace

std::vector<TextLine> formatFunction(const Module& module, u32 function, const Function& body) {
  return ModulePrinter(module).printFunction(function, body);
}

std::string describeEntity(const Module& module, Space space, u32 index) {
  TextPrinter printer(module);
  printer.text = getSpaceName(space);
  printer.printReference(space, index);
  if (isImportable(space)) {
    if (const std::optional<Import>& import = module.getEntity(space, index).import)
      printer.printToken("(import " + quoteName(import->module) + " " + quoteName(import->field) + ")");
  }
  return std::move(printer.text);
}

std::string toText(const Module& module) { return ModulePrinter(module).printModule(); }

}  // namespace whittle::wasm
