(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "up" (func 1))
  (export "exact" (func 2))
  (export "down" (func 5))
  (export "misses" (func 3))
  (export "wraps" (func 4))
  (export "beyond" (func 6))
  (func (;1;) (type 1)
    (local i32)
    loop
      local.get 0
      call $log
      local.get 0
      i32.const 1
      i32.add
      local.tee 0
      i32.const 8
      i32.lt_s
      br_if 0
    end
  )
  (func (;2;) (type 1)
    (local i32)
    loop
      local.get 0
      call $log
      local.get 0
      i32.const 4
      i32.add
      local.tee 0
      i32.const 16
      i32.ne
      br_if 0
    end
  )
  (func (;3;) (type 1)
    (local i32)
    loop
      local.get 0
      i32.const 31
      i32.shr_u
      call $log
      local.get 0
      i32.const 805306368
      i32.add
      local.tee 0
      i32.const 1073741824
      i32.ne
      br_if 0
    end
  )
  (func (;4;) (type 1)
    (local i32)
    loop
      local.get 0
      i32.const 31
      i32.shr_u
      call $log
      local.get 0
      i32.const 805306368
      i32.add
      local.tee 0
      i32.const 1879048192
      i32.lt_s
      br_if 0
    end
  )
  (func (;5;) (type 1)
    (local i32)
    i32.const 7
    local.set 0
    loop
      local.get 0
      call $log
      local.get 0
      i32.const 1
      i32.sub
      local.tee 0
      i32.const 0
      i32.ge_s
      br_if 0
    end
  )
  (func (;6;) (type 1)
    i32.const 1
    call $log
  )
)
