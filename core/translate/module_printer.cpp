#include "translate/module_printer.h"

#include <map>
#include <ranges>

#include "ir/operators.h"
#include "lower/features/signatures.h"
#include "support/parallel.h"
#include "translate/function_printer.h"
#include "wasm/references.h"

namespace whittle::translate {
namespace {

using wasm::Op;
using wasm::SegmentMode;
using wasm::Space;

constexpr std::string_view kKinds[] = {"function", "table", "memory", "global", "tag"};
constexpr std::string_view kNamePrefixes = "ftmgx";

/// Declares all names that generated code imports from `Math` and from the runtime (npm/src/runtime/helpers.ts).
constexpr std::string_view kPrologue =
    "var{abs,ceil,clz32,floor,fround,imul,max,min,sqrt,trunc}=Math,"
    "{W,R,atomic,bitsOfDouble,bitsOfSingle,caught,decode,divide,divisor,doubleOf,giveType,highProduct,miss,notNull,"
    "raise,replaceLane,singleOf,split,tail,toSingle,trampoline,trap,truncate}=helpers;\n";

std::string formatList(const auto& items, auto formatItem) {
  std::string list;
  for (const auto& item : items) appendItem(list, formatItem(item));
  return "[" + list + "]";
}

std::string formatKind(Space space) { return formatString(kKinds[std::to_underlying(space)]); }

std::string formatType(ValType type) {
  constexpr std::string_view kNumbers[] = {"", "i32", "i64", "f32", "f64", "v128"};
  if (!type.isRef()) return formatString(kNumbers[type.getKind()]);
  const wasm::HeapType heap = type.getHeap();
  std::string name = heap == wasm::AbstractHeap::Func     ? "\"func\""
                     : heap == wasm::AbstractHeap::Extern ? "\"extern\""
                                                          : "\"exn\"";
  if (heap.isIndex()) name = std::to_string(heap.getIndex());
  return "[" + name + (type.isNullable() ? ",true]" : ",false]");
}

std::string formatLimits(const wasm::Limits& limits) {
  return std::to_string(limits.minimum) + "," + (limits.maximum ? std::to_string(*limits.maximum) : "null");
}

class ModulePrinter {
 public:
  explicit ModulePrinter(const wasm::Module& module) : module_(module), scope_(module) {}

  std::string printFields() && {
    printDescriptor();
    // The parentheses make engines parse the function eagerly, which avoids an additional pre-parse.
    out_ += "link:(function(helpers,imported){\n";
    declareVariables();
    out_ += kPrologue;
    declareObjects();
    defineFunctions();
    printInitializers();
    return std::move(out_) + "})";
  }

 private:
  std::string formatDescriptor(Space space, u32 index) const {
    switch (space) {
      case Space::Function: return std::to_string(module_.functions[index].type);
      case Space::Tag: return std::to_string(module_.tags[index].type);
      case Space::Table:
        return "[" + formatLimits(module_.tables[index].limits) + "," + formatType(module_.tables[index].type) + "]";
      case Space::Memory:
        return "[" + formatLimits(module_.memories[index].limits) + "," +
               std::to_string(module_.memories[index].convertPagesToBytes(1)) + "]";
      default:
        return "[" + formatType(module_.globals[index].type) +
               (module_.globals[index].isMutable ? ",true]" : ",false]");
    }
  }

  void printDescriptor() {
    const auto printField = [&](const std::string& name, const auto& items, auto formatItem) {
      out_ += name + ":" + formatList(items, formatItem) + ",\n";
    };
    printField("types", std::views::iota(0U, module_.types.size()), [&](u32 index) {
      const wasm::DefinedType& type = module_.types[index];
      return "[" + formatList(type.params, formatType) + "," + formatList(type.results, formatType) + "]";
    });
    printField("imports", collectImports(module_), [&](const wasm::ImportEntry& entry) {
      return fillPattern("[$0,$1,$2,$3]", {formatString(entry.import->module), formatString(entry.import->field),
                                           formatKind(entry.space), formatDescriptor(entry.space, entry.index)});
    });
    printField("exports", module_.exports, [&](const wasm::Export& exported) {
      return "[" + formatString(exported.name) + "," + formatKind(exported.space) + "]";
    });
    printField("customSections", module_.customSections, [&](const wasm::CustomSection& section) {
      return "[" + formatString(section.name) + "," + formatBytes(section.payload) + "]";
    });
  }

  static std::string formatEntityName(Space space, u32 index) {
    return formatName(kNamePrefixes[std::to_underlying(space)], index);
  }

  /// Declares typed arrays and globals first: they are used most, and engines access a scope's first variables fastest.
  void declareVariables() {
    std::string names;
    for (u32 index = 0; index < module_.memories.size(); ++index) appendItem(names, formatViewNames(index));
    for (u32 index = 0; index < module_.globals.size(); ++index)
      if (!scope_.isBoxed(index)) appendItem(names, joinTexts(flattenValues(std::array{scope_.getGlobal(index)})));
    if (!names.empty()) out_ += "var " + names + ";\n";
  }

  /// Lists the typed arrays and `DataView` of `memory` in the order in which the runtime passes them.
  static std::string formatViewNames(u32 memory) {
    std::string names = formatName('v', memory);
    for (const ElementType& element : kElementTypes) names += "," + formatName(element.letter, memory);
    return names;
  }

  /// Uses `var`, since engines check at each use of a `const` that it is initialized.
  void declareObjects() {
    for (u32 index = 0; const wasm::ImportEntry& entry : collectImports(module_))
      out_ +=
          "var " + formatEntityName(entry.space, entry.index) + "=imported.values[" + std::to_string(index++) + "];\n";
    for (const Space space : {Space::Table, Space::Memory, Space::Global, Space::Tag})
      for (u32 index = 0; index < module_.getCount(space); ++index)
        if (!module_.getEntity(space, index).import && (space != Space::Global || scope_.isBoxed(index)))
          out_ += fillPattern("var $0=imported.create($1,$2);\n",
                              {formatEntityName(space, index), formatKind(space), formatDescriptor(space, index)});
    for (u32 index = 0; index < module_.memories.size(); ++index) {
      std::string fallbacks;
      for (const ElementType& element : kElementTypes)
        appendItem(fallbacks, fillPattern("$0f,$0x", {formatName(element.letter, index)}));
      out_ += fillPattern("var[$1]=$0.watch(views=>{[$2]=views});\n",
                          {formatName('m', index), fallbacks, formatViewNames(index)});
    }
    for (u32 index = 0; index < module_.tables.size(); ++index)
      out_ += fillPattern("var T$0=t$0.items;\n", {std::to_string(index)});
    std::string keys;
    for (u32 type = 0; type < module_.types.size(); ++type) appendItem(keys, formatName('y', type));
    out_ += "var[" + keys + "]=imported.types.map(type=>type.key);\n";
  }

  void defineFunctions() {
    std::vector<bool> isEscaping = lower::findReferencedFunctions(module_);
    for (const wasm::Export& exported : module_.exports)
      if (exported.space == Space::Function) isEscaping[exported.index] = true;
    std::vector<std::string> texts(module_.functions.size());
    forEachInParallel(count(texts), [&](u32 index) {
      const wasm::Function& function = module_.functions[index];
      if (function.import) return;
      const std::string name = formatName('f', index);
      const std::string text =
          FunctionPrinter(scope_, module_.types[function.type], function.locals, function.code).printFunction();
      texts[index] = std::ranges::any_of(function.code.instructions, ir::isTailCall, &Instruction::op)
                         ? "var " + name + "=trampoline(function" + text + ");\n"
                         : "function " + name + text + "\n";
    });
    std::map<u32, std::string> namesByType;
    for (u32 index = 0; index < texts.size(); ++index) {
      out_ += texts[index];
      if (isEscaping[index] && !module_.functions[index].import)
        appendItem(namesByType[module_.functions[index].type], formatName('f', index));
    }
    for (const auto& [type, names] : namesByType)
      out_ += fillPattern("giveType(imported.types[$0],[$1]);\n", {std::to_string(type), names});
  }

  /// Returns JavaScript that evaluates the constant expression `code`, or its low half if `type` is i64.
  std::string formatConstant(const wasm::Code& code, ValType type) const {
    const Instruction& first = code.instructions[0];
    if (code.instructions.size() == 2 && first.op == Op::RefFunc) return formatName('f', first.index);
    if (code.instructions.size() == 2 && first.op == Op::I32Const) return makeInt(first.second).text;
    const wasm::DefinedType signature{.results = {type}};
    return "(function" + FunctionPrinter(scope_, signature, {}, code).printFunction() + ")()";
  }

  std::string formatItems(const wasm::ElementSegment& segment) const {
    std::string items;
    wasm::Code item;
    for (const Instruction& instruction : segment.items.instructions) {
      item.instructions.push_back(instruction);
      if (instruction.op == Op::End) appendItem(items, formatConstant(std::exchange(item, {}), segment.type));
    }
    return "[" + items + "]";
  }

  /// Declares a variable for each data segment that code references. An active segment is empty by the time code runs.
  void declareData() {
    std::vector<bool> isUsed(module_.data.size());
    for (const Instruction& use : findInstructions(module_, Op::MemoryInit, Op::DataDrop)) isUsed[use.index] = true;
    for (u32 index = 0; index < module_.data.size(); ++index)
      if (const wasm::DataSegment& segment = module_.data[index]; isUsed[index])
        out_ += fillPattern("var $0=decode($1);\n",
                            {formatName('d', index),
                             formatBytes(segment.mode == SegmentMode::Active ? ByteView() : ByteView(segment.bytes))});
  }

  void printInitializers() {
    for (u32 index = 0; index < module_.globals.size(); ++index) {
      const wasm::Global& global = module_.globals[index];
      if (global.import) continue;
      const Expression name = scope_.getGlobal(index);
      out_ += name.low.text + "=" + formatConstant(global.initializer, global.type) + ";" +
              (name.isPair() ? name.high.text + "=W[0];\n" : "\n");
    }
    for (u32 index = 0; index < module_.tables.size(); ++index)
      if (const std::optional<wasm::Code>& code = module_.tables[index].initializer)
        out_ += formatName('T', index) + ".fill(" + formatConstant(*code, module_.tables[index].type) + ");\n";
    for (u32 index = 0; index < module_.elements.size(); ++index) {
      const wasm::ElementSegment& segment = module_.elements[index];
      out_ += "var " + formatName('e', index) + "=" +
              (segment.mode == SegmentMode::Declared ? "[]" : formatItems(segment)) + ";\n";
    }
    declareData();

    for (u32 index = 0; index < module_.elements.size(); ++index)
      if (const wasm::ElementSegment& segment = module_.elements[index]; segment.mode == SegmentMode::Active)
        out_ += fillPattern(
            "$0.copy($1,$2,0,$1.length);$1=[];\n",
            {formatName('t', segment.table), formatName('e', index), formatConstant(segment.offset, ValType::I32)});
    for (const wasm::DataSegment& segment : module_.data)
      if (segment.mode == SegmentMode::Active)
        out_ += fillPattern("$0.write($1,decode($2));\n",
                            {formatName('m', segment.memory), formatConstant(segment.offset, ValType::I32),
                             formatBytes(segment.bytes)});
    if (module_.start != kNone) out_ += formatName('f', module_.start) + "();\n";
    const auto formatExport = [](const wasm::Export& entry) { return formatEntityName(entry.space, entry.index); };
    out_ += "return" + formatList(module_.exports, formatExport) + ";\n";
  }

  const wasm::Module& module_;
  Scope scope_;
  std::string out_;
};

}  // namespace

std::string printModule(const wasm::Module& module) { return ModulePrinter(module).printFields(); }

}  // namespace whittle::translate
