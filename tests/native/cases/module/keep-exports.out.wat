(module
  (type (;0;) (func))
  (export "kept" (func 0))
  (func (;0;) (type 0)
  )
)
