{-# LANGUAGE TypeApplications #-}

-- | Text from the runtime: descriptions, warnings and progress lines.
module MXLoom.Idioms.Printing
  ( describe,
    display,
    setLogHandler,
  )
where

import Control.Monad (void)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Logging
import MXLoom.Internal.Object (IsObject (..))
import MXLoom.Internal.Vocabulary

-- | A readable form of an object as it is now, whereas 'show' reads it when its text is first used.
describe :: (HasCallStack, IsObject a) => a -> IO String
describe object = Call.run "base.describe" [Call.encode @AnyValue (toObject object)]

-- | Prints what 'describe' gives.
display :: (HasCallStack, IsObject a) => a -> IO ()
display object = describe object >>= putStrLn

-- | Sends warnings and progress lines to a function, or with 'Nothing' to standard error again.
setLogHandler :: HasCallStack => Maybe LogHandler -> IO ()
setLogHandler = void . exchangeLogHandler
