(module
  (type (;0;) (func (param f64) (result f64)))
  (global (;0;) f64 f64.const 0xccccccccccccdp-55)
  (export "add" (func 0))
  (export "sub" (func 1))
  (export "mul" (func 2))
  (func (;0;) (type 0) (param f64) (result f64)
    local.get 0
    global.get 0
    f64.add
  )
  (func (;1;) (type 0) (param f64) (result f64)
    local.get 0
    global.get 0
    f64.sub
  )
  (func (;2;) (type 0) (param f64) (result f64)
    local.get 0
    global.get 0
    f64.mul
  )
)
