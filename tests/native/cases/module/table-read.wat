;; An entry that is copied to an exported table is live without a matching indirect call.
;; passes: remove-unused
;; avoids: unmatched-table-entry
(module
  (table $private 1 funcref)
  (table $public (export "table") 1 funcref)
  (elem (table $private) (i32.const 0) func $entry)
  (func $entry (result i32) (i32.const 7))
  (func (export "copy") (table.copy $public $private (i32.const 0) (i32.const 0) (i32.const 1))))
