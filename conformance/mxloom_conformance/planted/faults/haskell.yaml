haskell-exception-replaced:
  title: A callback's exception comes out as one of the binding's
  file: src/MXLoom/Internal/Call.hs
  find: raise (ListValue [_, _, _, ExceptionValue thrown]) = throwIO thrown
  replace: raise (ListValue [_, _, _, ExceptionValue thrown]) = throwIO (failure "error" (show thrown))

haskell-scope-not-entered:
  title: A scope runs its action without taking effect
  file: src/MXLoom/Internal/Call.hs
  find: '\scope -> locally scopes scope action'
  replace: '\(_ :: Object) -> action'

haskell-argument-misnamed:
  title: Trainer.step looks for its optional argument under another name
  file: src/MXLoom/Trainer.hs
  find: |-
    batchSize',
          Call.named "ignore_stale_grad" named'
        ]

    -- | The first half
  replace: |-
    batchSize',
          Call.named "ignoreStaleGrad" named'
        ]

    -- | The first half

haskell-positional-inputs-swapped:
  title: A positional form passes its inputs in the wrong order
  file: src/MXLoom/Op.hs
  find: operate "elemwise_div" Omitted [operand lhs', operand rhs']
  replace: operate "elemwise_div" Omitted [operand rhs', operand lhs']

haskell-floating-method-confused:
  title: A formula's sinh computes cosh
  file: src/MXLoom/Idioms/Expression.hs
  find: (floating >=> Op.sinh)
  replace: (floating >=> Op.cosh)

haskell-option-dropped:
  title: A record of options ignores one of its fields
  file: src/MXLoom/Options.hs
  find: encode @Double (sgdMomentum options)
  replace: Omitted

haskell-custom-gradients-reversed:
  title: A typed custom operator writes its gradients in the wrong order
  file: src/MXLoom/Custom.hs
  find: (toList gradients)
  replace: (reverse (toList gradients))

haskell-bracket-leaves-open:
  title: withOpen disposes of its object without closing it
  file: src/MXLoom/Bracket.hs
  find: close object `finally` dispose object
  replace: const (pure ()) (close object) `finally` dispose object
