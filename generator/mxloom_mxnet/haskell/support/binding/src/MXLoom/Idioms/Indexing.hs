{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE MonoLocalBinds #-}
{-# LANGUAGE TypeApplications #-}

-- | Reads and writes parts of arrays.
module MXLoom.Idioms.Indexing
  ( getAt,
    setAt,
    at,
    range,
    whole,
  )
where

import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Types (AxisRange (..), Subscript (..))
import MXLoom.Internal.Vocabulary

-- | The selected elements, as in @getAt x [1, 2]@ or @getAt x [whole, range 1 3]@. They are a view
-- if they are contiguous. Missing axes are whole.
getAt :: (HasCallStack, Accepts NDArray self, Accepts Subscript s) => self -> [s] -> IO NDArray
getAt self subscripts =
  Call.run "NDArray.get_at" [Call.encode @NDArray self, Call.encode @[Subscript] subscripts]

-- | Overwrites the selected elements.
setAt ::
  (HasCallStack, Accepts NDArray self, Accepts Subscript s, Accepts Assignable value) =>
  self ->
  [s] ->
  value ->
  IO ()
setAt self subscripts value =
  Call.run
    "NDArray.set_at"
    [Call.encode @NDArray self, Call.encode @[Subscript] subscripts, Call.encode @Assignable value]

-- | One position. A negative one counts from the end.
at :: Int -> Subscript
at = SubscriptInt

-- | The positions from the first up to but excluding the second.
range :: Int -> Int -> Subscript
range start stop = SubscriptAxisRange (AxisRange (Just start) (Just stop) Nothing)

-- | Every position of an axis.
whole :: Subscript
whole = SubscriptAxisRange (AxisRange Nothing Nothing Nothing)
