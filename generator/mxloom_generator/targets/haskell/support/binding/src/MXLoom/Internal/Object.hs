{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE DefaultSignatures #-}
{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}
-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | References to objects of the runtime.
module MXLoom.Internal.Object
  ( Object (..),
    Handle,
    IsObject (..),
    downcast,
  )
where

import Data.Coerce (Coercible, coerce)
import Data.Function (on)
import Data.IORef (IORef)
import Data.Int (Int32)
import Data.Word (Word64)
import Foreign.ForeignPtr (ForeignPtr)

type Handle = Word64

-- | A reference to an object of any class. References to one object are equal.
data Object = Object
  { objectHandle :: !Handle,
    objectClass :: !Int32,
    -- | Its finalizer releases this reference to the handle.
    objectCount :: !(ForeignPtr ()),
    objectDisposed :: !(IORef Bool)
  }

instance Eq Object where
  (==) = (==) `on` objectHandle

instance Ord Object where
  compare = compare `on` objectHandle

instance Show Object where
  show object = "<Object " ++ show (objectHandle object) ++ ">"

-- | The types that refer to objects of the runtime.
class IsObject a where
  -- | Erases the class.
  toObject :: a -> Object
  default toObject :: Coercible a Object => a -> Object
  toObject = coerce

  assumeClass :: Object -> a
  default assumeClass :: Coercible Object a => Object -> a
  assumeClass = coerce

  -- | Whether a class id is that of this class or of a descendant.
  coversClass :: Int32 -> Bool

instance IsObject Object where
  coversClass _ = True

-- | The same object at another type, if it belongs to that class.
downcast :: forall b a. (IsObject a, IsObject b) => a -> Maybe b
downcast reference
  | coversClass @b (objectClass object) = Just (assumeClass object)
  | otherwise = Nothing
  where
    object = toObject reference
