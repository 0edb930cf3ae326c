{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE MonoLocalBinds #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}

-- | Moves elements between Haskell and arrays.
module MXLoom.Idioms.Lists
  ( fromArray,
    fromList,
    toList,
  )
where

import Control.Exception (throwIO)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Element (Element (..), elementName)
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.HostArray
import MXLoom.Internal.Lifetime (withObject)
import MXLoom.Internal.Value
import MXLoom.Internal.Vocabulary

-- | Copies a host array to the current context, and keeps the type of its elements.
fromArray :: HasCallStack => HostArray -> IO NDArray
fromArray source@(HostArray kind _ _) =
  Call.run "nd.array" [ArrayValue source, Omitted, StringValue (elementName kind)]

-- | An array of a shape from its elements in row-major order. Their type gives the dtype.
fromList :: (HasCallStack, Element e) => Shape -> [e] -> IO NDArray
fromList shape = fromArray . hostArrayFromList shape

-- | The elements in row-major order. Those of another dtype are converted as by @astype@.
toList :: forall e self. (HasCallStack, Element e, Accepts NDArray self) => self -> IO [e]
toList self = withObject converted $ \array -> do
  copy <- Call.run "NDArray.to_array" [Call.encode @NDArray array]
  maybe (throwIO (failure "library" ("the array is not " ++ dtype))) pure (hostArrayToList copy)
  where
    dtype = elementName (elementType @e)
    converted :: IO NDArray
    converted =
      Call.run "NDArray.astype" [Call.encode @NDArray self, StringValue dtype, BoolValue False]
