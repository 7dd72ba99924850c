;; policy: {"level": "O0"}
(module
  (tag $oops (param i32))
  (func (export "run i32") (param i32) (result i32)
    try (result i32)
      try
        try
          (if (local.get 0) (then (throw $oops (local.get 0))))
        delegate 0
      catch_all
        rethrow 0
      end
      i32.const 1
    catch $oops
    end))
