;; Unreachable `br_table` cases are removed, and a single contiguous range of cases becomes a comparison.
;; policy: {"level": "Oz"}
;; applies: trim-table table-to-branch
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $x i32)
    (block $other (block $run (br_table $other $other $run $run $run $other $other (local.get $x))) (call $log (i32.const 1)))))
