{-# LANGUAGE TypeApplications #-}

-- | Reads the suite's values at Haskell's types.
module Driver.Reading where

import Control.Exception (throw)
import Data.ByteString (ByteString)
import qualified Data.ByteString as Bytes
import Data.Char (digitToInt)
import Data.Foldable (asum)
import Data.Int (Int32, Int64, Int8)
import Data.Maybe (fromMaybe)
import Data.Word (Word8)
import Driver.Json
import Driver.Server
import Foreign.StablePtr (freeStablePtr, newStablePtr)
import GHC.Float (castWord64ToDouble)
import MXLoom (AnyValue, Half, HostArray, IsObject, Object, downcast, hostArrayFromBytes, toAny)

type Reader a = Server -> Wire -> Maybe a

-- | The binding evaluates every argument before it calls, so one that does not fit stops the call.
fitted :: String -> Maybe a -> a
fitted name = fromMaybe (throw (Unrepresentable (name ++ " is missing or fits no Haskell type")))

optional :: String -> Reader a -> Request -> Maybe a
optional name reader (Request server _ args) = fitted name . reader server <$> lookup name args

given :: String -> Reader a -> Request -> a
given name reader = fitted name . optional name reader

orElse :: a -> String -> Reader a -> Request -> a
orElse fallback name reader = fromMaybe fallback . optional name reader

receiver :: IsObject a => Request -> a
receiver request = fitted "the receiver" (object (requestServer request) (requestReceiver request))

object :: IsObject a => Reader a
object _ (Known found) = downcast found
object _ _ = Nothing

orNull :: Reader a -> Reader (Maybe a)
orNull _ _ (Plain Null) = Just Nothing
orNull reader server wire = Just <$> reader server wire

listOf :: Reader a -> Reader [a]
listOf reader server (Listed items) = traverse (reader server) items
listOf _ _ _ = Nothing

manyOf :: Reader a -> Reader [a]
manyOf reader server wire = asum [listOf reader server wire, pure <$> reader server wire]

mapOf :: Reader k -> Reader v -> Reader [(k, v)]
mapOf key value server (Paired pairs) =
  sequence [(,) <$> key server k <*> value server v | (k, v) <- pairs]
mapOf _ _ _ _ = Nothing

ignored :: Reader ()
ignored _ _ = Just ()

readBool :: Reader Bool
readBool _ (Plain (Truth truth)) = Just truth
readBool _ _ = Nothing

readInt :: Reader Int
readInt _ (Plain (Whole number)) = Just number
readInt _ _ = Nothing

readDouble :: Reader Double
readDouble _ (Plain json)
  | Text bits <- member "float" json = Just (castWord64ToDouble (read ("0x" ++ bits)))
readDouble server wire = fromIntegral <$> readInt server wire

readString, readFilePath :: Reader String
readString _ (Plain (Text text)) = Just text
readString _ _ = Nothing
readFilePath = readString

readByteString :: Reader ByteString
readByteString _ (Plain json) | Text digits <- member "bytes" json = Just (fromHex digits)
readByteString _ _ = Nothing

readHostArray :: Reader HostArray
readHostArray _ (Plain json)
  | [Text dtype, Items shape, Text digits] <- map (`member` json) ["array", "shape", "data"] = do
    make <- lookup dtype makers
    pure (make [n | Whole n <- shape] (fromHex digits))
  where
    makers =
      [ ("float32", hostArrayFromBytes @Float),
        ("float64", hostArrayFromBytes @Double),
        ("float16", hostArrayFromBytes @Half),
        ("uint8", hostArrayFromBytes @Word8),
        ("int32", hostArrayFromBytes @Int32),
        ("int8", hostArrayFromBytes @Int8),
        ("int64", hostArrayFromBytes @Int64),
        ("bool", hostArrayFromBytes @Bool)
      ]
readHostArray _ _ = Nothing

readAnyValue :: Reader AnyValue
readAnyValue _ (Plain Null) = Just (toAny ())
readAnyValue server wire =
  asum
    [ toAny <$> readBool server wire,
      toAny <$> readInt server wire,
      toAny <$> readDouble server wire,
      toAny <$> readString server wire,
      toAny <$> readByteString server wire,
      toAny <$> object @Object server wire,
      toAny <$> listOf readAnyValue server wire,
      toAny <$> mapOf readAnyValue readAnyValue server wire
    ]

-- | Makes a closure that forwards its calls to the suite.
closure :: Reader r -> (([IO Json] -> IO r) -> f) -> Reader f
closure result make server (Plain json)
  | number@Whole {} <- member "callback" json = Just . make $ \arguments -> do
    args <- Items <$> sequence arguments
    returned <- serveInside server [("type", Text "invoke"), ("callback", number), ("args", args)]
    pure $! fitted "the callback's result" (result server returned)
closure result make server (Holding json held) =
  closure result (\ask -> make (\arguments -> (freeStablePtr =<< newStablePtr held) >> ask arguments)) server (Plain json)
closure _ _ _ _ = Nothing

-- | The record of overrides that a constructor's receiver asks for, if it does.
overriding :: (Server -> Json -> a) -> Request -> Maybe a
overriding make (Request server (Plain json) _)
  | methods@Members {} <- member "overrides" json = Just (make server methods)
overriding _ _ = Nothing

overridden :: Server -> Json -> String -> Reader r -> (([IO Json] -> IO r) -> f) -> Maybe f
overridden server methods key result make = closure result make server (Plain (member key methods))

fromHex :: String -> ByteString
fromHex = Bytes.pack . bytes
  where
    bytes (high : low : rest) = fromIntegral (16 * digitToInt high + digitToInt low) : bytes rest
    bytes _ = []
