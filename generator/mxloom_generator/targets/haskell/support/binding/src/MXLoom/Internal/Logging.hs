{-# LANGUAGE TypeApplications #-}

-- | Where warnings and progress lines go.
module MXLoom.Internal.Logging (exchangeLogHandler) where

import Control.Concurrent.MVar
import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Types (LogHandler)
import System.IO.Unsafe (unsafePerformIO)

installed :: MVar (Maybe LogHandler)
installed = unsafePerformIO (newMVar Nothing)
{-# NOINLINE installed #-}

-- | Installs a handler, and gives the one that it replaces.
exchangeLogHandler :: HasCallStack => Maybe LogHandler -> IO (Maybe LogHandler)
exchangeLogHandler handler = modifyMVarMasked installed $ \previous -> do
  () <- Call.run "base.set_log_handler" [Call.encode @(Maybe LogHandler) handler]
  pure (handler, previous)
