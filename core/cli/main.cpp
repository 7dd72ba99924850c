// The native command, for tests and profiling. The user-facing command is in npm/src/cli.
#include <getopt.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "pipeline/file.h"
#include "support/error.h"
#include "support/json.h"
#include "support/worker_threads.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage =
    "usage: whittle [-O0|-O1|-O2|-O3|-Os|-Oz] [--policy JSON] [--report FILE] [--threads N] INPUT -o OUTPUT\n";

enum ExitCode : u8 { Success, InputRejected, BadUsage, FileFailure, InternalFailure };

struct Arguments {
  fs::path input;
  fs::path output;
  fs::path report;
  std::string policy = "{}";
  std::string level;
  u32 threadCount = std::thread::hardware_concurrency();
};

std::optional<Arguments> parseArguments(int argc, char** argv) {
  constexpr auto kLongOptions = std::to_array<option>({
      {"output", required_argument, nullptr, 'o'},
      {"policy", required_argument, nullptr, 'p'},
      {"report", required_argument, nullptr, 'r'},
      {"threads", required_argument, nullptr, 't'},
      {},
  });
  Arguments arguments;
  for (int letter = 0; (letter = getopt_long(argc, argv, "O:o:", kLongOptions.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'O': arguments.level = std::string("O") + optarg; break;
      case 'o': arguments.output = optarg; break;
      case 'p': arguments.policy = optarg; break;
      case 'r': arguments.report = optarg; break;
      case 't': {
        const std::string_view text = optarg;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), arguments.threadCount);
        if (error != std::errc() || end != text.end() || arguments.threadCount == 0) return std::nullopt;
        break;
      }
      default: return std::nullopt;
    }
  }
  if (optind != argc - 1 || arguments.output.empty()) return std::nullopt;
  arguments.input = argv[optind];
  return arguments;
}

Policy createPolicy(const Arguments& arguments) {
  Policy policy = readPolicy(parseJson(arguments.policy));
  if (policy.mapOffsets) throw Error(ErrorCode::Policy, "only the npm package rewrites source maps");
  if (!arguments.level.empty()) policy.level = readPolicy({Json::Object{{"level", {arguments.level}}}}).level;
  return policy;
}

Bytes readFile(const fs::path& path) {
  const auto size = fs::file_size(path);
  checkFileSize(size);
  Bytes bytes(size);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw fs::filesystem_error("cannot read", path, {errno, std::generic_category()});
  return bytes;
}

/// Writes `contents` to `path`. Replaces an existing regular file atomically, so a failed write leaves it intact.
void writeFile(const fs::path& path, std::string_view contents) {
  const bool isReplacing = fs::is_regular_file(fs::symlink_status(path));
  const fs::path writePath = isReplacing ? fs::path(path) += ".whittle-tmp" : path;
  std::ofstream file(writePath, std::ios::binary);
  if (!(file << contents).flush()) throw fs::filesystem_error("cannot write", path, {errno, std::generic_category()});
  if (isReplacing) fs::rename(writePath, path);
}

ExitCode reportError(const Error& error) {
  std::string text = error.message;
  if (error.function != kNone) text += " (function " + std::to_string(error.function) + ")";
  if (error.offset != kNone) text += " (offset " + std::to_string(error.offset) + ")";
  std::fprintf(stderr, "whittle: %s\n", text.c_str());
  if (error.code == ErrorCode::Internal) return InternalFailure;
  return error.code == ErrorCode::Policy || error.code == ErrorCode::Usage ? BadUsage : InputRejected;
}

ExitCode runCommand(int argc, char** argv) {
  const std::optional<Arguments> arguments = parseArguments(argc, argv);
  if (!arguments) {
    std::fputs(kUsage, stderr);
    return BadUsage;
  }
  const Policy policy = createPolicy(*arguments);
  const WorkerThreads workers(arguments->threadCount);
  const Bytes input = readFile(arguments->input);
  const Result result = optimizeFile(input, policy);
  if (!arguments->report.empty()) writeFile(arguments->report, toJson(result.report) + '\n');
  writeFile(arguments->output, asText(result.bytes));
  return Success;
}

}  // namespace
}  // namespace whittle

int main(int argc, char** argv) {
  try {
    return whittle::runCommand(argc, argv);
  } catch (const whittle::Error& error) {
    return whittle::reportError(error);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "whittle: %s\n", error.what());
    return dynamic_cast<const std::system_error*>(&error) != nullptr ? whittle::FileFailure : whittle::InternalFailure;
  }
}
