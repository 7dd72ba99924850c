;; The producer knew that $digit is from 0 to 9, and recorded that in
;; a compiler.facts section. Only the policy "trust" removes the range check.
(module
  (func $toCharacter (export "toCharacter") (param $digit i32) (result i32)
    (if (result i32) (i32.lt_u (local.get $digit) (i32.const 10))
      (then (i32.add (local.get $digit) (i32.const 48)))
      (else (i32.const 63))))

  (@custom "compiler.facts"
    "\01\00\00\00"             ;; version 1; no fingerprint, producer or world
    "\00\00\00\00\00"          ;; no facts on functions, signatures, types, globals, tables
    "\01\00\01"                ;; one body, function 0, with one expression:
    "\00\00\00"                ;;   the value at offset 0, the first local.get,
    "\00\01\02\01\00\09"       ;;   is an i32 from 0 to 9
    "\00\00\00\00\00\00\00"    ;;   with no other facts
    "\00\00\00\00\00\00\00"    ;; no relations, calls, branches, loops, ...
    "\00"))                    ;; no hints
