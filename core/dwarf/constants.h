// The DWARF 5 constants that line tables and inlined frames need.
#pragma once

#include "support/integers.h"

namespace whittle::dwarf {

/// The latest DWARF version that all crash reporters and debuggers support.
inline constexpr u32 kOutputVersion = 4;

enum class Tag : u32 { Null = 0, CompileUnit = 0x11, InlinedSubroutine = 0x1d, Subprogram = 0x2e };

enum class Attribute : u32 {
  Name = 0x03,
  StmtList = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  CompDir = 0x1b,
  Inline = 0x20,
  Producer = 0x25,
  AbstractOrigin = 0x31,
  DeclFile = 0x3a,
  DeclLine = 0x3b,
  Specification = 0x47,
  Ranges = 0x55,
  CallColumn = 0x57,
  CallFile = 0x58,
  CallLine = 0x59,
  LinkageName = 0x6e,
  StrOffsetsBase = 0x72,
  AddrBase = 0x73,
  RnglistsBase = 0x74,
  DwoName = 0x76,
  MipsLinkageName = 0x2007,
  GnuDwoName = 0x2130,
};

// clang-format off
enum class Form : u32 {
  Null = 0,
  Addr = 0x01, Block2 = 0x03, Block4, Data2, Data4, Data8, String, Block, Block1, Data1, Flag, Sdata, Strp, Udata,
  RefAddr, Ref1, Ref2, Ref4, Ref8, RefUdata, Indirect, SecOffset, Exprloc, FlagPresent, Strx, Addrx, RefSup4, StrpSup,
  Data16, LineStrp, RefSig8, ImplicitConst, Loclistx, Rnglistx, RefSup8, Strx1, Strx2, Strx3, Strx4, Addrx1, Addrx2,
  Addrx3, Addrx4, GnuAddrIndex = 0x1f01, GnuStrIndex,
};

enum class UnitType : u8 { Compile = 1, Type, Partial, Skeleton, SplitCompile, SplitType };

enum class RangeEntry : u8 {
  EndOfList, BaseAddressx, StartxEndx, StartxLength, OffsetPair, BaseAddress, StartEnd, StartLength,
};

enum class LineOp : u8 {
  Extended, Copy, AdvancePc, AdvanceLine, SetFile, SetColumn, NegateStmt, SetBasicBlock, ConstAddPc, FixedAdvancePc,
};
// clang-format on

enum class ExtendedLineOp : u8 { EndSequence = 1, SetAddress };
enum class LineContent : u8 { Path = 1, DirectoryIndex };

}  // namespace whittle::dwarf
