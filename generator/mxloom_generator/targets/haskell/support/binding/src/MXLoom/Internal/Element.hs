{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE DefaultSignatures #-}

-- | The types of the elements of arrays.
module MXLoom.Internal.Element
  ( ElementType (..),
    elementName,
    elementSize,
    Element (..),
    Half (..),
    halfToFloat,
  )
where

import Data.Bits (shiftR, testBit, (.&.))
import Data.Char (toLower)
import Data.Int (Int32, Int64, Int8)
import Data.Word (Word16, Word8)
import Foreign.Marshal.Utils (fromBool, toBool)
import Foreign.Ptr (Ptr, castPtr)
import Foreign.Storable (Storable (..))

-- | In the order of the ABI's codes.
data ElementType = Float32 | Float64 | Float16 | UInt8 | Int32 | Int8 | Int64 | Bool
  deriving (Eq, Show, Enum)

elementName :: ElementType -> String
elementName = map toLower . show

elementSize :: ElementType -> Int
elementSize kind = case kind of
  Float32 -> 4
  Float64 -> 8
  Float16 -> 2
  UInt8 -> 1
  Int32 -> 4
  Int8 -> 1
  Int64 -> 8
  Bool -> 1

-- | The Haskell types that arrays can hold.
class Element e where
  elementType :: ElementType

  peekElement :: Ptr e -> Int -> IO e
  default peekElement :: Storable e => Ptr e -> Int -> IO e
  peekElement = peekElemOff

  pokeElement :: Ptr e -> Int -> e -> IO ()
  default pokeElement :: Storable e => Ptr e -> Int -> e -> IO ()
  pokeElement = pokeElemOff

instance Element Float where elementType = Float32

instance Element Double where elementType = Float64

instance Element Half where elementType = Float16

instance Element Word8 where elementType = UInt8

instance Element Int32 where elementType = Int32

instance Element Int8 where elementType = Int8

instance Element Int64 where elementType = Int64

instance Element Int where elementType = Int64

-- A Storable Bool takes four bytes, and an array's takes one.
instance Element Bool where
  elementType = Bool
  peekElement start index = toBool <$> peekElemOff (castPtr start :: Ptr Word8) index
  pokeElement start index = pokeElemOff (castPtr start :: Ptr Word8) index . fromBool

-- | The bits of a 16-bit floating-point number.
newtype Half = Half Word16
  deriving (Eq, Show)

instance Storable Half where
  sizeOf _ = 2
  alignment _ = 2
  peek = fmap Half . peek . castPtr
  poke place (Half bits) = poke (castPtr place) bits

-- | The same number, exactly.
halfToFloat :: Half -> Float
halfToFloat (Half bits) = if testBit bits 15 then negate magnitude else magnitude
  where
    fraction = toInteger (bits .&. 0x3ff)
    magnitude = case fromIntegral (bits `shiftR` 10 .&. 0x1f) of
      0 -> encodeFloat fraction (-24)
      31 -> if fraction == 0 then 1 / 0 else 0 / 0
      power -> encodeFloat (fraction + 0x400) (power - 25)
