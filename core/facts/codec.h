// schema.cpp describes the section once, as a traversal of its members. Each reader or writer implements `Codec`.
#pragma once

#include "facts/section.h"
#include "support/json.h"

namespace whittle::facts {

/// JSON key of a member; null for a list item.
using Name = const char*;
/// Enumerator names, each followed by a space.
using Names = std::string_view;

/// Visitor of section members. A reader assigns to each reference argument; a writer leaves it unchanged.
class Codec {
 public:
  enum class Number : u8 { Byte, U32, U64, S64 };

  virtual void visitNumber(Name name, Number kind, u64& value) = 0;
  virtual void visitFlag(Name name, bool& value) = 0;
  virtual void visitString(Name name, std::string& value) = 0;
  /// If `index` is non-null, alternative 0 carries it as a payload, and its JSON form is that number alone.
  virtual void visitEnum(Name name, Names names, u8& value, u32* index = nullptr) = 0;
  /// By default, a mask is a number, and an optional member is preceded by a flag.
  virtual void visitMask(Name name, Number kind, Names /*names*/, u64& bits) { visitNumber(name, kind, bits); }
  virtual bool visitPresence(Name name, bool isPresent) {
    visitFlag(name, isPresent);
    return isPresent;
  }
  /// Returns the number of items.
  virtual u32 beginList(Name name, u32 size) = 0;
  virtual void endList() {}
  virtual void beginRecord(Name /*name*/) {}
  virtual void endRecord() {}

 protected:
  ~Codec() = default;
};

void visitSection(Codec& codec, Section& section);

/// Decodes `payload`. Throws an `Error` with code `Unsupported` for an unknown version, or `Malformed` otherwise.
Section decodeSection(ByteView payload);
Bytes encodeSection(Section section);

/// Parses `json`, typed as in npm/src/facts.ts. Throws an `Error` that names the invalid member.
Section fromJson(const Json& json);
std::string toJson(Section section);

}  // namespace whittle::facts
