
module Driver.Iterators (answerItems) where

import Driver.Json
import Driver.Server
import Driver.Writing
import MXLoom (Iterator, nextItem)

answerItems :: Writable a => Request -> IO (Iterator a) -> IO Json
answerItems request make = Items <$> (mapM (write (requestServer request)) =<< firstOf (64 :: Int) =<< make)
  where
    firstOf 0 _ = pure []
    firstOf count items = nextItem items >>= maybe (pure []) (\item -> (item :) <$> firstOf (count - 1) items)
