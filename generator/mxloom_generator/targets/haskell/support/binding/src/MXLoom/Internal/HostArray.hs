{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}
{-# LANGUAGE TypeFamilies #-}

-- | Arrays in Haskell's own memory.
module MXLoom.Internal.HostArray
  ( HostArray (..),
    hostArrayShape,
    hostArrayBytes,
    hostArrayFromList,
    hostArrayFromBytes,
    hostArrayFromBuffer,
    hostArrayToList,
    hostArrayToBuffer,
    Nested,
    fromNested,
  )
where

import Control.Exception (throw)
import Control.Monad (zipWithM_)
import Data.ByteString (ByteString)
import qualified Data.ByteString as Bytes
import qualified Data.ByteString.Internal as Bytes (fromForeignPtr, toForeignPtr, unsafeCreate)
import Data.Int (Int32, Int64, Int8)
import Data.Word (Word8)
import Foreign.ForeignPtr (ForeignPtr, castForeignPtr, plusForeignPtr, withForeignPtr)
import Foreign.Ptr (castPtr)
import GHC.Stack (HasCallStack)
import MXLoom.Internal.Element
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Syntax (showsApplied)
import System.IO.Unsafe (unsafeDupablePerformIO)

-- | An immutable array in Haskell's memory, in row-major order.
data HostArray = HostArray !ElementType ![Int] !ByteString
  deriving (Eq)

instance Show HostArray where
  showsPrec context array@(HostArray kind shape _) = case kind of
    Float32 -> listing "@Float" (hostArrayToList @Float array)
    Float64 -> listing "@Double" (hostArrayToList @Double array)
    Float16 -> listing "@Half" (hostArrayToList @Half array)
    UInt8 -> listing "@Word8" (hostArrayToList @Word8 array)
    Int32 -> listing "@Int32" (hostArrayToList @Int32 array)
    Int8 -> listing "@Int8" (hostArrayToList @Int8 array)
    Int64 -> listing "@Int64" (hostArrayToList @Int64 array)
    Bool -> listing "@Bool" (hostArrayToList @Bool array)
    where
      listing :: Show e => String -> Maybe [e] -> ShowS
      listing element found =
        showsApplied context "hostArrayFromList" [showString element, shows shape, shows (concat found)]

-- | The length of each axis.
hostArrayShape :: HostArray -> [Int]
hostArrayShape (HostArray _ shape _) = shape

-- | The elements as they lie in memory.
hostArrayBytes :: HostArray -> ByteString
hostArrayBytes (HostArray _ _ bytes) = bytes

-- | An array of a shape, which the elements must fill exactly.
hostArrayFromList :: forall e. (HasCallStack, Element e) => [Int] -> [e] -> HostArray
hostArrayFromList shape elements =
  hostArrayFromBytes @e shape $
    Bytes.unsafeCreate (length elements * elementSize (elementType @e)) $ \start ->
      zipWithM_ (pokeElement (castPtr start)) [0 ..] elements

-- | Views bytes as elements, as in @hostArrayFromBytes \@Float [2, 3] bytes@.
hostArrayFromBytes :: forall e. (HasCallStack, Element e) => [Int] -> ByteString -> HostArray
hostArrayFromBytes shape bytes
  | all (>= 0) shape && needed * size == given = HostArray (elementType @e) shape bytes
  | otherwise =
    throw . failure "value" $
      concat ["the shape ", show shape, " does not fit ", show (given `div` size), " elements"]
  where
    size = toInteger (elementSize (elementType @e))
    needed = product (map toInteger shape)
    given = toInteger (Bytes.length bytes)

-- | Views a buffer of this many elements, which must not change afterwards.
hostArrayFromBuffer ::
  forall e. (HasCallStack, Element e) => [Int] -> ForeignPtr e -> Int -> HostArray
hostArrayFromBuffer shape buffer count =
  hostArrayFromBytes @e shape $
    Bytes.fromForeignPtr (castForeignPtr buffer) 0 (count * elementSize (elementType @e))

-- | The elements, if they have this type.
hostArrayToList :: Element e => HostArray -> Maybe [e]
hostArrayToList array = do
  (buffer, count) <- hostArrayToBuffer array
  let element index = unsafeDupablePerformIO (withForeignPtr buffer (`peekElement` index))
  pure (map element [0 .. count - 1])

-- | The array's own buffer and the number of its elements, if they have this type.
hostArrayToBuffer :: forall e. Element e => HostArray -> Maybe (ForeignPtr e, Int)
hostArrayToBuffer (HostArray kind _ bytes)
  | kind == elementType @e = Just (buffer `plusForeignPtr` offset, size `div` elementSize kind)
  | otherwise = Nothing
  where
    (buffer, offset, size) = Bytes.toForeignPtr bytes

-- | Elements, and lists of them to any depth. A bare literal is a 'Double'.
class Nested a where
  fromNested :: [a] -> HostArray

instance {-# INCOHERENT #-} a ~ Double => Nested a where fromNested = vector

instance {-# INCOHERENT #-} Nested Float where fromNested = vector

instance {-# INCOHERENT #-} Nested Half where fromNested = vector

instance {-# INCOHERENT #-} Nested Word8 where fromNested = vector

instance {-# INCOHERENT #-} Nested Int32 where fromNested = vector

instance {-# INCOHERENT #-} Nested Int8 where fromNested = vector

instance {-# INCOHERENT #-} Nested Int64 where fromNested = vector

instance {-# INCOHERENT #-} Nested Int where fromNested = vector

instance {-# INCOHERENT #-} Nested Bool where fromNested = vector

instance {-# INCOHERENT #-} Nested a => Nested [a] where
  fromNested rows = case filter (/= width) (map length rows) of
    [] -> HostArray kind (length rows : width : drop 1 shape) bytes
    other : _ ->
      throw . failure "value" $
        concat ["the rows of an array differ in length: ", show width, " and ", show other]
    where
      width = sum (map length (take 1 rows))
      HostArray kind shape bytes = fromNested (concat rows)

vector :: Element e => [e] -> HostArray
vector elements = hostArrayFromList [length elements] elements
