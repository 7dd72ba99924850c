;; policy: {"level": "O0", "keepExports": ["kept"]}
;; applies: unlisted-export unused-function
;; not run: the exports differ
(module
  (memory (export "memory") 1)
  (func $helper)
  (func (export "gone") (call $helper))
  (func (export "kept")))
