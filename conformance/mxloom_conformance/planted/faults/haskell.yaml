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
