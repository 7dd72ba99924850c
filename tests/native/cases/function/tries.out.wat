(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i32)))
  (import "host" "throw" (func $throw (type 0) (param i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 2))
  (func $quiet (type 0) (param i32)
    i32.const 0
    local.get 0
    i32.store
  )
  (func (;2;) (type 1) (param i32) (result i32)
    local.get 0
    call $quiet
    block
      try_table (catch_all 0)
        local.get 0
        call $throw
        i32.const 0
        return
      end
    end
    i32.const 1
  )
)
