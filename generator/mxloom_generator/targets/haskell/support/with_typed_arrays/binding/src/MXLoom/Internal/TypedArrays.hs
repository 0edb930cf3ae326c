{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE MultiParamTypeClasses #-}
{-# LANGUAGE RoleAnnotations #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}
{-# LANGUAGE TypeFamilies #-}
{-# LANGUAGE UndecidableInstances #-}

-- | Arrays in Haskell's memory whose element type is known.
module MXLoom.Internal.TypedArrays
  ( ArrayOf,
    arrayOf,
    arrayOfElements,
    arrayOfShape,
    untypedArray,
    Int8,
    Int32,
    Int64,
    Word8,
    Float,
    Half,
  )
where

import Data.Int (Int32, Int64, Int8)
import Data.Word (Word8)
import GHC.Stack (HasCallStack)
import MXLoom.Internal.Decode
import MXLoom.Internal.Element
import MXLoom.Internal.Encode
import MXLoom.Internal.HostArray
import MXLoom.Internal.Value

type role ArrayOf nominal

-- | A 'HostArray' of this element type. A parameter also takes a 'HostArray', or nested lists.
newtype ArrayOf e = ArrayOf HostArray
  deriving (Eq, Show)

-- | An array of a shape, which the elements must fill exactly.
arrayOf :: (HasCallStack, Element e) => [Int] -> [e] -> ArrayOf e
arrayOf shape = ArrayOf . hostArrayFromList shape

-- | In row-major order.
arrayOfElements :: Element e => ArrayOf e -> [e]
arrayOfElements = concat . hostArrayToList . untypedArray

-- | The length of each axis.
arrayOfShape :: ArrayOf e -> [Int]
arrayOfShape = hostArrayShape . untypedArray

-- | The same memory.
untypedArray :: ArrayOf e -> HostArray
untypedArray (ArrayOf array) = array

instance {-# INCOHERENT #-} a ~ ArrayOf e => Accepts (ArrayOf e) a where encode = ArrayValue . untypedArray

instance {-# INCOHERENT #-} Accepts (ArrayOf e) HostArray where encode = ArrayValue

instance {-# INCOHERENT #-} Nested a => Accepts (ArrayOf e) [a] where encode = encode @HostArray

instance {-# INCOHERENT #-} Accepts HostArray (ArrayOf e) where encode = ArrayValue . untypedArray

instance Element e => FromValue (ArrayOf e) where
  decode (ArrayValue array) = ArrayOf array <$ hostArrayToBuffer @e array
  decode _ = Nothing
