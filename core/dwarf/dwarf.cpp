#include "dwarf/dwarf.h"

#include "dwarf/locator.h"
#include "dwarf/units.h"
#include "dwarf/writer.h"

namespace whittle::dwarf {

std::vector<std::string> remapDebugInfo(ByteView input, const wasm::Origins& origins,
                                        std::span<const wasm::OffsetPair> instructions, Bytes& output) {
  const Layout inputLayout(input);
  if (inputLayout.bodies.empty() || inputLayout.findSection(".debug_info").empty()) return {};
  std::vector<std::string> warnings;
  Sources sources;
  const AddressMap addresses = readUnits(inputLayout, sources, warnings);
  const Locator locator(inputLayout, addresses, origins, sources);

  const Layout outputLayout(output);
  if (outputLayout.bodies.empty()) return {};
  // Synthesized functions, such as outlined ones, have no source entry. Their frames use the output's name section.
  const std::vector<u32> namedFrames = sources.addNamedFrames(outputLayout.readNames());
  Writer writer(sources);
  std::vector<Row<Location>> rows;
  auto next = instructions.begin();
  for (const Range body : outputLayout.bodies) {
    rows.clear();
    for (; next != instructions.end() && next->output - outputLayout.codeStart < body.end; ++next) {
      const Location location = locator.locateOrigin(next->origin);
      if (rows.empty() || rows.back().value != location)
        rows.push_back({next->output - outputLayout.codeStart, location});
    }
    if (rows.size() == 1 && rows[0].value.frame == kNone)
      rows[0].value = {namedFrames[outputLayout.findBodyIndex(body.start)]};
    writer.addFunction(body, rows);
  }
  std::move(writer).appendSections(output, outputLayout.bodies.back().end);
  return warnings;
}

}  // namespace whittle::dwarf
