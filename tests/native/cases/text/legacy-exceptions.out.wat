(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i32)))
  (tag $oops (type 0) (param i32))
  (export "run i32" (func 0))
  (func (;0;) (type 1) (param i32) (result i32)
    try (result i32)
      try
        try
          local.get 0
          if
            local.get 0
            throw $oops
          end
        delegate 0
      catch_all
        rethrow 0
      end
      i32.const 1
    catch $oops
    end
  )
)
