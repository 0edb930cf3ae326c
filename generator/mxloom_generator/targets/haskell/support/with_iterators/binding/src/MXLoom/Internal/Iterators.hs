
-- | Items that the library makes one at a time.
module MXLoom.Internal.Iterators (Iterator, nextItem, foldItems, forItems_, listItems) where

import Data.Maybe (listToMaybe)
import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Decode
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | Each item can be read once.
data Iterator a = Iterator Object (Value -> IO a)

instance Functor Iterator where
  fmap function (Iterator source item) = Iterator source (fmap function . item)

instance FromValue a => FromValue (Iterator a) where
  decode value = (`Iterator` expect "an iterator's item") <$> decode value

-- | 'Nothing' at the end.
nextItem :: HasCallStack => Iterator a -> IO (Maybe a)
nextItem (Iterator source item) = do
  taken <- Call.run "host:next_item" [ObjectValue source]
  traverse (\(AnyValue value) -> item value) (listToMaybe taken)

-- | A strict left fold over the remaining items.
foldItems :: HasCallStack => (b -> a -> IO b) -> b -> Iterator a -> IO b
foldItems step total items = total `seq` nextItem items >>= maybe (pure total) continue
  where
    continue item = step total item >>= \next -> foldItems step next items

-- | Runs an action for each remaining item.
forItems_ :: HasCallStack => Iterator a -> (a -> IO b) -> IO ()
forItems_ items action = foldItems (\() item -> () <$ action item) () items

-- | The remaining items.
listItems :: HasCallStack => Iterator a -> IO [a]
listItems = fmap reverse . foldItems (\found item -> pure (item : found)) []
