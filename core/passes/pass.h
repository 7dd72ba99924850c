// The interface of every pass: it transforms a function or a module, and returns what it changed.
#pragma once

#include "context/module_context.h"
#include "ir/function_editor.h"

namespace whittle::passes {

struct Annotations;
class Program;

enum class Changed : u8 {
  Code,
  /// The pass changed edges or blocks, so the pass manager must invalidate the cached `Cfg`.
  ControlFlow,
};
using Changes = Flags<Changed>;

constexpr Changes toChanges(bool condition, Changes changes = Changed::Code) { return condition ? changes : Changes(); }

/// The state that all passes of one optimization round share.
struct Compilation : ModuleContext {
  Program& getProgram() const {
    assert(program != nullptr);
    return *program;
  }

  Annotations& annotations;
  /// The recursion group of the private types. It is empty unless `closedWorld` applies.
  wasm::TypeSpace::Group privateTypes{};
  /// The function bodies in SSA form, or null while they are stack code.
  Program* program = nullptr;
  /// Further modules that passes have created. Each is validated and written like `module`, and no pass runs on it.
  std::vector<wasm::Module> secondaryModules;
};

/// One function of `compilation.program`. A pass may read other functions only if they are published.
struct FunctionContext : ir::FunctionEditor {
  FunctionContext(const ir::Context& context, ir::Function& body, Compilation& compilation, u32 index)
      : ir::FunctionEditor(context, body), compilation(compilation), index(index) {}

  Compilation& compilation;
  u32 index;
};

struct FunctionPass : Pass {
  using Run = Changes (*)(FunctionContext&);

  FunctionPass(const PassInfo& info, Run run) : Pass(info, PassKind::Function), run(run) {}

  Run run;
};

struct ModulePass : Pass {
  using Run = Changes (*)(Compilation&);

  ModulePass(const PassInfo& info, Run run, PassKind kind = PassKind::Module) : Pass(info, kind), run(run) {}

  Run run;
};

/// A module pass that requires the functions in SSA form.
struct ProgramPass : ModulePass {
  ProgramPass(const PassInfo& info, Run run) : ModulePass(info, run, PassKind::Program) {}
};

}  // namespace whittle::passes
