{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE DefaultSignatures #-}
{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE MultiParamTypeClasses #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}
{-# LANGUAGE TypeFamilies #-}
{-# LANGUAGE UndecidableInstances #-}

-- | Which Haskell values a parameter takes, and how they go to the runtime.
--
-- Every expected type has one instance for any @a@, which fixes the type of a bare literal or
-- label. The others are incoherent so that they do not block that choice.
module MXLoom.Internal.Encode
  ( Accepts (..),
    Many,
    Extends,
    upcast,
    Callback (..),
    toAny,
  )
where

import Control.Exception (throwIO)
import Data.ByteString (ByteString)
import Data.Map (Map)
import qualified Data.Map as Map
import GHC.Float (float2Double)
import MXLoom.Internal.Decode
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.HostArray
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | A value of type @a@ may be given where @expected@ is asked for: the type itself, a subclass,
-- an alternative of a union, a bare value for a 'Maybe', or lists of those.
class Accepts expected a where
  encode :: a -> Value
  default encode :: IsObject a => a -> Value
  encode = ObjectValue . toObject

-- | A parameter that takes a list, or one item alone.
data Many item

-- | The class @sub@ is @super@ or descends from it.
class (IsObject sub, IsObject super, Accepts super sub) => Extends sub super

-- | The same object at the type of an ancestor.
upcast :: forall super sub. Extends sub super => sub -> super
upcast = assumeClass . toObject

instance a ~ () => Accepts () a where encode () = NoneValue

instance a ~ Bool => Accepts Bool a where encode = BoolValue

instance a ~ Int => Accepts Int a where encode = IntValue

instance a ~ ByteString => Accepts ByteString a where encode = BytesValue

instance {-# INCOHERENT #-} a ~ Double => Accepts Double a where encode = FloatValue

instance {-# INCOHERENT #-} Accepts Double Float where encode = FloatValue . float2Double

instance {-# INCOHERENT #-} Accepts Double Int where encode = FloatValue . fromIntegral

instance {-# INCOHERENT #-} a ~ HostArray => Accepts HostArray a where encode = ArrayValue

instance {-# INCOHERENT #-} Nested a => Accepts HostArray [a] where
  encode = ArrayValue . fromNested

instance {-# INCOHERENT #-} Accepts e a => Accepts (Maybe e) a where encode = encode @e

instance {-# INCOHERENT #-} Accepts e a => Accepts (Maybe e) (Maybe a) where
  encode = maybe NoneValue (encode @e)

instance {-# OVERLAPPABLE #-} (list ~ [a], Accepts e a) => Accepts [e] list where
  encode = ListValue . map (encode @e)

instance a ~ String => Accepts String a where encode = StringValue

instance (pairs ~ [(a, b)], Accepts k a, Accepts v b) => Accepts [(k, v)] pairs where
  encode pairs = MapValue [(encode @k key, encode @v value) | (key, value) <- pairs]

instance {-# INCOHERENT #-} (Accepts k a, Accepts v b) => Accepts [(k, v)] (Map a b) where
  encode = encode @[(k, v)] . Map.toList

instance {-# INCOHERENT #-} Accepts e a => Accepts (Many e) a where encode = encode @e

instance {-# INCOHERENT #-} Accepts e String => Accepts (Many e) String where encode = encode @e

instance {-# INCOHERENT #-} Accepts e a => Accepts (Many e) [a] where
  encode = ListValue . map (encode @e)

instance (f ~ (a -> b), Callback f) => Accepts (a -> b) f where
  -- Unevaluated, the function could keep alive more than it uses, such as its own owner.
  encode function = function `seq` ClosureValue (apply function)

instance (f ~ IO r, Callback f) => Accepts (IO r) f where
  encode action = action `seq` ClosureValue (apply action)

-- | Functions that the runtime can call.
class Callback f where
  apply :: f -> [Value] -> IO Value

instance Accepts r r => Callback (IO r) where
  apply action _ = encode @r <$> action

instance (FromValue a, Callback f) => Callback (a -> f) where
  apply function (first : rest) = do
    argument <- expect "an argument of a callback" first
    apply (function argument) rest
  apply _ [] = throwIO (failure "library" "the runtime gave a callback too few arguments")

-- | Hides a value's type, so that settings of several types fit in one list.
toAny :: Accepts AnyValue a => a -> AnyValue
toAny = AnyValue . encode @AnyValue

instance {-# INCOHERENT #-} a ~ Double => Accepts AnyValue a where encode = FloatValue

instance {-# INCOHERENT #-} Accepts AnyValue AnyValue where encode (AnyValue value) = value

instance {-# INCOHERENT #-} Accepts AnyValue Object

instance {-# INCOHERENT #-} Accepts AnyValue Float where encode = encode @Double

instance {-# INCOHERENT #-} Accepts AnyValue () where encode = encode @()

instance {-# INCOHERENT #-} Accepts AnyValue Bool where encode = encode @Bool

instance {-# INCOHERENT #-} Accepts AnyValue Int where encode = encode @Int

instance {-# INCOHERENT #-} Accepts AnyValue String where encode = encode @String

instance {-# INCOHERENT #-} Accepts AnyValue ByteString where encode = encode @ByteString

instance {-# INCOHERENT #-} Accepts AnyValue a => Accepts AnyValue [a] where
  encode = encode @[AnyValue]

instance {-# INCOHERENT #-} (Accepts AnyValue k, Accepts AnyValue v) => Accepts AnyValue [(k, v)] where
  encode = encode @[(AnyValue, AnyValue)]
