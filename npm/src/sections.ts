const headerSize = 8;

export interface Section {
  id: number;
  /** Truncated if the file ends within the section. */
  payload: Uint8Array;
}

/** Yields the sections of `module` in order, without validating or copying. It accepts any bytes. */
export function* iterateSections(module: Uint8Array, startOffset = headerSize): Iterable<Section> {
  for (let offset = startOffset; offset < module.length;) {
    const id = module[offset++] ?? 0;
    let size = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = module[offset++] ?? 0;
      size += (byte & 0x7f) * scale;
    }
    yield { id, payload: module.subarray(offset, offset + size) };
    offset += size;
  }
}

/** Returns the payload of the first custom section called `name`, which must be ASCII and shorter than 128 bytes. */
export function findCustomSection(module: Uint8Array, name: string): Uint8Array | undefined {
  const encodedName = String.fromCharCode(name.length) + name;
  for (const { id, payload } of iterateSections(module))
    if (id === 0 && String.fromCharCode(...payload.subarray(0, encodedName.length)) === encodedName)
      return payload.subarray(encodedName.length);
  return undefined;
}

/** Returns the URL in the custom section `name`, such as `sourceMappingURL`. */
export function readUrlSection(module: Uint8Array, name: string): string | undefined {
  const section = findCustomSection(module, name);
  const urlOffset = (section?.findIndex((byte) => byte < 0x80) ?? 0) + 1;
  return section && new TextDecoder().decode(section.subarray(urlOffset));
}
