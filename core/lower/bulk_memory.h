// Bulk memory lowering: replaces `memory.copy`, `memory.fill`, `memory.init` and `data.drop`.
//
// Making a passive segment active or copying it into a memory would be observable. Instead, its bytes become constants
// in functions, and a global records whether it has been dropped.
#pragma once

#include "lower/linker.h"

namespace whittle::lower {

class BulkMemory {
 public:
  BulkMemory(Module& module, Linker& linker);

  Instructions createReplacement(const Instruction& instruction);
  /// Returns why `instruction` cannot be lowered, or an empty string.
  std::string_view getUnsupportedReason(const Instruction& instruction) const;
  /// Returns the total size of the segments converted to code so far.
  i64 getMovedBytes() const { return movedBytes_; }
  /// Removes the passive segments that no instruction references any more.
  void removeSegments();

 private:
  struct Segment {
    bool isDropped = false;
    bool isCopied = false;
    bool isReadByArrays = false;
    u32 function = kNone;
    u32 sizeGlobal = kNone;
  };

  std::string getWidthSuffix(u32 memory) const { return module_.memories[memory].limits.is64 ? ".64" : ".32"; }
  ByteView getPassiveBytes(u32 segment) const;
  u32 getSegmentFunction(u32 segment);
  u32 getSizeGlobal(u32 segment);

  Module& module_;
  Linker& linker_;
  std::vector<Segment> segments_;
  i64 movedBytes_ = 0;
};

}  // namespace whittle::lower
