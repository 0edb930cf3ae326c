
-- | How an override calls the method that it replaces.
module MXLoom.Idioms.Inheritance (inherited) where

import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | The same object without its subclass's overrides, for use as the receiver of a method.
inherited :: (HasCallStack, IsObject a) => a -> IO a
inherited self = assumeClass <$> Call.run "base.inherited" [ObjectValue (toObject self)]
