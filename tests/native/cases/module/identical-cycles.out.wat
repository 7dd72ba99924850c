(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "run" (func 6))
  (func $a1 (type 0) (param i32)
    local.get 0
    if
      local.get 0
      i32.const 1
      i32.sub
      call $b1
    end
  )
  (func $a3 (type 0) (param i32)
    local.get 0
    if
      local.get 0
      i32.const 1
      i32.sub
      call $b3
    end
  )
  (func $b1 (type 0) (param i32)
    local.get 0
    call $log
    local.get 0
    call $a1
  )
  (func $b3 (type 0) (param i32)
    local.get 0
    call $negated
    local.get 0
    call $a3
  )
  (func $negated (type 0) (param i32)
    i32.const 0
    local.get 0
    i32.sub
    call $log
  )
  (func (;6;) (type 1)
    i32.const 2
    call $a1
    i32.const 2
    call $a1
    i32.const 2
    call $a3
  )
)
