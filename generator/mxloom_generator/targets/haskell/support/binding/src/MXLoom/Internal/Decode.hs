{-# LANGUAGE DefaultSignatures #-}
{-# LANGUAGE FlexibleInstances #-}
-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | Reads Haskell values from those of the runtime.
module MXLoom.Internal.Decode
  ( FromValue (..),
    expect,
    AnyValue (..),
    fromAny,
  )
where

import Control.Exception (throwIO)
import Data.ByteString (ByteString)
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.HostArray (HostArray)
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | The types that the runtime can return.
class FromValue a where
  decode :: Value -> Maybe a
  default decode :: IsObject a => Value -> Maybe a
  decode (ObjectValue object) = downcast object
  decode _ = Nothing

-- | Reads a value whose type the spec promises.
expect :: FromValue a => String -> Value -> IO a
expect what = maybe (throwIO unexpected) pure . decode
  where
    unexpected = failure "library" (what ++ " does not have the type that the binding expects")

-- | A value of any type that can be passed to the runtime.
newtype AnyValue = AnyValue Value

instance Show AnyValue where showsPrec context (AnyValue value) = showsPrec context value

-- | The value inside, if it has this type.
fromAny :: FromValue a => AnyValue -> Maybe a
fromAny (AnyValue value) = decode value

instance FromValue AnyValue where decode = Just . AnyValue

instance FromValue Object

instance FromValue () where
  decode NoneValue = Just ()
  decode _ = Nothing

instance FromValue Bool where
  decode (BoolValue truth) = Just truth
  decode _ = Nothing

instance FromValue Int where
  decode (IntValue number) = Just number
  decode _ = Nothing

instance FromValue Double where
  decode (FloatValue number) = Just number
  decode (IntValue number) = Just (fromIntegral number)
  decode _ = Nothing

instance FromValue String where
  decode (StringValue text) = Just text
  decode _ = Nothing

instance FromValue ByteString where
  decode (BytesValue bytes) = Just bytes
  decode _ = Nothing

instance FromValue HostArray where
  decode (ArrayValue array) = Just array
  decode _ = Nothing

instance FromValue a => FromValue (Maybe a) where
  decode NoneValue = Just Nothing
  decode value = Just <$> decode value

instance {-# OVERLAPPABLE #-} FromValue a => FromValue [a] where
  decode (ListValue items) = traverse decode items
  decode _ = Nothing

instance (FromValue k, FromValue v) => FromValue [(k, v)] where
  decode (MapValue pairs) = traverse (\(key, value) -> (,) <$> decode key <*> decode value) pairs
  decode (ListValue items) = decode . MapValue =<< traverse pair items
    where
      pair (ListValue [first, second]) = Just (first, second)
      pair _ = Nothing
  decode _ = Nothing
