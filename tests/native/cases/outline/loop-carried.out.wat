(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (type (;2;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f0" (func 1))
  (export "f1" (func 2))
  (export "f2" (func 3))
  (func (;1;) (type 1)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 3
    local.set 0
    loop
      local.get 1
      i32.clz
      call $log
      local.get 0
      i32.const 0
      i32.ne
      if
        local.get 0
        call $outlined.4
        local.set 1
      end
      local.get 0
      i32.const 1
      i32.sub
      local.tee 0
      br_if 0
    end
  )
  (func (;2;) (type 1)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 3
    local.set 0
    loop
      local.get 1
      i32.ctz
      call $log
      local.get 0
      i32.const 1
      i32.ne
      if
        local.get 0
        call $outlined.4
        local.set 1
      end
      local.get 0
      i32.const 1
      i32.sub
      local.tee 0
      br_if 0
    end
  )
  (func (;3;) (type 1)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 3
    local.set 0
    loop
      local.get 1
      i32.popcnt
      call $log
      local.get 0
      i32.const 2
      i32.ne
      if
        local.get 0
        call $outlined.4
        local.set 1
      end
      local.get 0
      i32.const 1
      i32.sub
      local.tee 0
      br_if 0
    end
  )
  (func $outlined.4 (type 2) (param i32) (result i32)
    (local i32)
    local.get 0
    call $outlined.5
    local.set 1
    local.get 0
    call $outlined.5
    call $log
    local.get 1
  )
  (func $outlined.5 (type 2) (param i32) (result i32)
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
