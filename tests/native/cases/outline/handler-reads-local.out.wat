(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i32)))
  (import "host" "throw" (func $throw (type 0) (param i32)))
  (export "f0 i32" (func 1))
  (export "f1 i32" (func 2))
  (export "f2 i32" (func 3))
  (func (;1;) (type 1) (param i32) (result i32)
    (local i32)
    block
      try_table (catch_all 0)
        local.get 0
        call $outlined.4
        local.tee 1
        call $outlined.4
        call $throw
        i32.const 0
        return
      end
    end
    local.get 1
  )
  (func (;2;) (type 1) (param i32) (result i32)
    (local i32)
    block
      try_table (catch_all 0)
        local.get 0
        call $outlined.4
        local.tee 1
        call $outlined.4
        call $throw
        i32.const 1
        return
      end
    end
    local.get 1
  )
  (func (;3;) (type 1) (param i32) (result i32)
    (local i32)
    block
      try_table (catch_all 0)
        local.get 0
        call $outlined.4
        local.tee 1
        call $outlined.4
        call $throw
        i32.const 2
        return
      end
    end
    local.get 1
  )
  (func $outlined.4 (type 1) (param i32) (result i32)
    local.get 0
    i32.const 19088743
    i32.rotl
    i32.const 124076833
    i32.mul
    i32.const 38177486
    i32.const 20281789
    i32.mul
    i32.xor
  )
)
