{-# LANGUAGE DefaultSignatures #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE TypeApplications #-}

-- | Writes Haskell's values for the suite.
module Driver.Writing (Writable (..), answer, answerConstant, inScope) where

import Control.Monad (void)
import Data.ByteString (ByteString)
import qualified Data.ByteString.Builder as Builder
import qualified Data.ByteString.Lazy.Char8 as Lazy
import Data.Foldable (asum)
import Data.IORef (atomicModifyIORef')
import Data.Int (Int32, Int64, Int8)
import Data.Maybe (fromMaybe)
import Data.Word (Word8)
import Driver.Json
import Driver.Objects
import Driver.Server
import GHC.Float (castDoubleToWord64)
import MXLoom (AnyValue, Half, HostArray, IsObject (..), Object, fromAny, hostArrayBytes, hostArrayShape, hostArrayToBuffer)

class Writable a where
  write :: Server -> a -> IO Json
  default write :: IsObject a => Server -> a -> IO Json
  write server found = do
    number <- atomicModifyIORef' (serverObjects server) (numberObject (toObject found))
    pure (Members [("object", Whole number)])

answer :: Writable a => Request -> IO a -> IO Json
answer Request {requestServer = server} call = call >>= write server

answerConstant :: Writable a => Request -> a -> IO Json
answerConstant request value = answer request (pure $! value)

inScope :: Request -> (IO () -> IO ()) -> IO Json
inScope Request {requestServer = server} within =
  Null <$ within (void (serveInside server [("type", Text "entered")]))

hex :: Builder.Builder -> Json
hex = Text . Lazy.unpack . Builder.toLazyByteString

instance Writable Object

instance Writable () where write _ () = pure Null

instance Writable Bool where write _ = pure . Truth

instance Writable Int where write _ = pure . Whole

instance Writable String where write _ = pure . Text

instance Writable Double where
  write _ number = pure (Members [("float", hex (Builder.word64HexFixed (castDoubleToWord64 number)))])

instance Writable ByteString where
  write _ bytes = pure (Members [("bytes", hex (Builder.byteStringHex bytes))])

instance Writable HostArray where
  write _ array =
    pure . Members $
      [ ("array", maybe Null Text dtype),
        ("shape", Items (map Whole (hostArrayShape array))),
        ("data", hex (Builder.byteStringHex (hostArrayBytes array)))
      ]
    where
      dtype =
        asum
          [ "float32" <$ hostArrayToBuffer @Float array,
            "float64" <$ hostArrayToBuffer @Double array,
            "float16" <$ hostArrayToBuffer @Half array,
            "uint8" <$ hostArrayToBuffer @Word8 array,
            "int32" <$ hostArrayToBuffer @Int32 array,
            "int8" <$ hostArrayToBuffer @Int8 array,
            "int64" <$ hostArrayToBuffer @Int64 array,
            "bool" <$ hostArrayToBuffer @Bool array
          ]

instance Writable a => Writable (Maybe a) where write = maybe (pure Null) . write

instance {-# OVERLAPPABLE #-} Writable a => Writable [a] where
  write server = fmap Items . mapM (write server)

instance (Writable k, Writable v) => Writable [(k, v)] where
  write server pairs = do
    written <- sequence [Items <$> sequence [write server k, write server v] | (k, v) <- pairs]
    pure (Members [("map", Items written)])

instance Writable AnyValue where
  write server value =
    fromMaybe (fail "a value has none of the protocol's types") . asum $
      [ write server <$> fromAny @() value,
        write server <$> fromAny @Bool value,
        write server <$> fromAny @Int value,
        write server <$> fromAny @Double value,
        write server <$> fromAny @String value,
        write server <$> fromAny @ByteString value,
        write server <$> fromAny @HostArray value,
        write server <$> fromAny @Object value,
        write server <$> fromAny @[AnyValue] value,
        write server <$> fromAny @[(AnyValue, AnyValue)] value
      ]
