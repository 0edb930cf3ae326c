{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE MonoLocalBinds #-}
{-# LANGUAGE UndecidableInstances #-}

-- | Copies and serializes objects. Shared references stay shared in the copy.
module MXLoom.Idioms.Copying
  ( Copyable,
    deepCopy,
    deepCopySharingOverrides,
    toBytes,
    fromBytes,
  )
where

import Control.Exception (throwIO)
import Data.ByteString (ByteString)
import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Decode
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | An object, or a list, a pair or a triple of such values.
class Copyable a where
  pack :: a -> Value
  unpack :: Value -> Maybe a

instance {-# OVERLAPPABLE #-} IsObject a => Copyable a where
  pack = ObjectValue . toObject
  unpack (ObjectValue object) = downcast object
  unpack _ = Nothing

instance Copyable a => Copyable [a] where
  pack = ListValue . map pack
  unpack (ListValue items) = traverse unpack items
  unpack _ = Nothing

instance (Copyable a, Copyable b) => Copyable (a, b) where
  pack (a, b) = ListValue [pack a, pack b]
  unpack (ListValue [a, b]) = (,) <$> unpack a <*> unpack b
  unpack _ = Nothing

instance (Copyable a, Copyable b, Copyable c) => Copyable (a, b, c) where
  pack (a, b, c) = ListValue [pack a, pack b, pack c]
  unpack (ListValue [a, b, c]) = (,,) <$> unpack a <*> unpack b <*> unpack c
  unpack _ = Nothing

-- | An independent copy, which shares callbacks with the original. It rejects an object with
-- overrides, since a closure cannot be copied and may refer to the original's parts.
deepCopy :: (HasCallStack, Copyable a) => a -> IO a
deepCopy value = unpacked =<< Call.run "base.deep_copy" [pack value]

-- | Also copies objects with overrides. Those must reach all state through their first argument.
deepCopySharingOverrides :: (HasCallStack, Copyable a) => a -> IO a
deepCopySharingOverrides value = unpacked =<< Call.run "base.deep_copy" [pack value, BoolValue True]

-- | Serializes for 'fromBytes', in any language. It rejects callbacks and overrides.
toBytes :: (HasCallStack, Copyable a) => a -> IO ByteString
toBytes value = Call.run "base.to_bytes" [pack value]

-- | Rebuilds what 'toBytes' serialized. The bytes hold no code.
fromBytes :: (HasCallStack, Copyable a) => ByteString -> IO a
fromBytes bytes = unpacked =<< Call.run "base.from_bytes" [BytesValue bytes]

unpacked :: (HasCallStack, Copyable a) => AnyValue -> IO a
unpacked (AnyValue value) = maybe (throwIO mismatch) pure (unpack value)
  where
    mismatch = failure "type" "the bytes hold a value of another type than the one asked for"
