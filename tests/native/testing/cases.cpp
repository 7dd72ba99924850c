#include "testing/cases.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>

#include "wasm/reader.h"

namespace whittle::testing {
namespace {

namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) FAIL("cannot read " << path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string readText(const fs::path& path) {
  std::string text = readFile(path);
  std::erase(text, '\r');
  return text;
}

u64 computeFnv1a(std::string_view text) {
  u64 hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<u8>(c)) * 0x100000001B3;
  return hash;
}

}  // namespace

ByteView loadWat(std::string_view text) {
  static std::map<u64, Bytes> loaded;
  const auto [entry, isNew] = loaded.try_emplace(computeFnv1a(text));
  if (isNew) {
    const std::string bytes = readFile(fs::path(ASSEMBLED_DIRECTORY) / (std::to_string(entry->first) + ".wasm"));
    entry->second.assign(bytes.begin(), bytes.end());
  }
  return entry->second;
}

wasm::Module loadModule(std::string_view text) { return wasm::readModule(loadWat(text)); }

Error captureError(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  FAIL("expected `action` to throw an Error");
  std::abort();
}

std::vector<std::string> listCaseNames() {
  std::vector<std::string> names;
  for (const fs::path& path : fs::recursive_directory_iterator(CASES_DIRECTORY)) {
    if (path.extension() == ".wat" && path.stem().extension() != ".out")
      names.push_back(path.lexically_relative(CASES_DIRECTORY).replace_extension().generic_string());
  }
  std::ranges::sort(names);
  return names;
}

std::string readCaseText(const std::string& name) { return readText(fs::path(CASES_DIRECTORY) / (name + ".wat")); }

void checkSnapshot(const std::string& name, const std::string& text) {
  const fs::path path = fs::path(CASES_DIRECTORY) / (name + ".out.wat");
  if (std::getenv("UPDATE_SNAPSHOTS") != nullptr) std::ofstream(path, std::ios::binary) << text;
  INFO("To accept a change, build the target update-snapshots.");
  CHECK(text == readText(path));
}

}  // namespace whittle::testing
