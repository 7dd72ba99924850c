;; policy: {"level": "Oz", "privateStack": true}
;; passes: stack-slots dead-code tidy-blocks
;; applies: slot-to-value empty-frame
;; not run: the host compares the bytes of dead frames. tests/optimizer/private-stack.test.mjs runs such code.
(module
  (import "host" "log" (func $log (param i32)))
  (memory (export "memory") 1)
  (global (mut i32) (i32.const 1024))
  (func (export "count i32") (param i32) (local $frame i32)
    (global.set 0 (local.tee $frame (i32.sub (global.get 0) (i32.const 16))))
    (i32.store offset=12 (local.get $frame) (local.get 0))
    (loop $again
      (call $log (i32.load offset=12 (local.get $frame)))
      (i32.store offset=12 (local.get $frame) (i32.shr_u (i32.load offset=12 (local.get $frame)) (i32.const 1)))
      (br_if $again (i32.load offset=12 (local.get $frame))))
    (global.set 0 (i32.add (local.get $frame) (i32.const 16))))
  (func (export "escapes i32") (param i32) (local $frame i32)
    (global.set 0 (local.tee $frame (i32.sub (global.get 0) (i32.const 16))))
    (i32.store offset=12 (local.get $frame) (local.get 0))
    (call $log (local.get $frame))
    (global.set 0 (i32.add (local.get $frame) (i32.const 16)))))
