(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    (local i32)
    loop
      block
        block
          block
            local.get 0
            br_table 0 1 2
          end
          local.get 1
          call $log
          br 1
        end
        i32.const 11
        call $log
      end
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 3
      i32.lt_u
      i32.const 0
      local.set 0
      br_if 0
    end
  )
)
