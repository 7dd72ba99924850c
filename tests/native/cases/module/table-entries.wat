;; A table entry is live if a live call can match its type or a supertype. The other entries share one trapping stub.
;; passes: remove-unused
;; applies: unmatched-table-entry empty-start
(module
  (type $base (sub (func (result i32))))
  (type $derived (sub $base (func (result i32))))
  (type $late (func (result i64)))
  (type $never (func (result f32)))
  (table 4 funcref)
  (elem (i32.const 0) $unmatched $subtype $reachedLate $alsoUnmatched)
  (start $idle)
  (func $idle nop)
  (func $unmatched (type $never) (call_indirect (type $never) (i32.const 3)))
  (func $subtype (type $derived) (i32.wrap_i64 (call_indirect (type $late) (i32.const 2))))
  (func $reachedLate (type $late) (i64.const 7))
  (func $alsoUnmatched (type $never) (f32.const 1))
  (func (export "call i32") (param i32) (result i32)
    (call_indirect (type $base) (i32.and (local.get 0) (i32.const 3)))))
