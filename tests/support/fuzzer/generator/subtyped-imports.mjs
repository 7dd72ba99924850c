// Imported functions whose run-time type may be a subtype of their declared type. ../host.mjs supplies them.
import { makeMaskedValue } from "./memory.mjs";
import { makeField, makeOp } from "./tree.mjs";
import { makeRefType } from "./types.mjs";

/** The function imports. `runtimeType` is also the import name. */
const IMPORTS = [
  { runtimeType: "base", declaredType: "$base" },
  { runtimeType: "derived", declaredType: "$base" },
  { runtimeType: "derived", declaredType: "$derived" },
];

/** Adds `IMPORTS` and a table that contains them, and sets `module.subtypedImports` to their names. */
export function addSubtypedImports(module) {
  const { random } = module;
  module.subtypedImports = [];
  if (!module.features.has("gc") || random.nextBoolean(0.6)) return;
  module.types.fields.push(
    makeField("type $base (sub (func (result i32)))"),
    makeField("type $derived (sub $base (func (result i32)))"),
  );
  module.subtypedImports = random.generateList(1, 2, (index) => {
    const { runtimeType, declaredType } = random.pickItem(IMPORTS);
    module.imports.push(
      makeField(`import "subtyped" "${runtimeType}" (func $subtyped${index} (type ${declaredType}))`),
    );
    return `$subtyped${index}`;
  });
  module.fields.push(
    makeField("func $ownDerived (type $derived) (i32.const 3)"),
    makeField("func $uncalled (param f64 i64)"),
    makeField(`table $subtyped funcref (elem ${module.subtypedImports.join(" ")} $ownDerived $uncalled)`),
  );
}

function makeSubtypedImportUse(generator) {
  const name = generator.random.pickItem(generator.module.subtypedImports);
  if (!name) return undefined;
  const type = generator.random.pickItem(["$base", "$derived", "$derived"]);
  const reference = makeOp(makeRefType("func"), `ref.func ${name}`);
  return generator.random.pickItem([
    () => makeOp("i32", `ref.test ${makeRefType(type, false)}`, reference),
    () =>
      makeOp("i32", `call_ref ${type}`, makeOp(makeRefType(type), `ref.cast ${makeRefType(type, false)}`, reference)),
    () => makeOp("i32", `call_indirect $subtyped (type ${type})`, makeMaskedValue(generator, 1)),
    () => makeOp("i32", `call_indirect $subtyped (type ${type})`, makeOp("i32", "i32.const 0")),
  ])();
}

export const productions = [
  { weight: 1.5, canProduce: (type) => type === "i32", requiredFeature: "gc", makeNode: makeSubtypedImportUse },
];
