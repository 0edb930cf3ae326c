-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | Variables that have a value for each Haskell thread, whichever OS thread runs it.
module MXLoom.Internal.ThreadLocal
  ( ThreadLocal,
    newThreadLocal,
    current,
    locally,
  )
where

import Control.Concurrent (ThreadId, myThreadId)
import Control.Exception (bracket)
import Data.IORef
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map

newtype ThreadLocal a = ThreadLocal (IORef (Map ThreadId a))

newThreadLocal :: IO (ThreadLocal a)
newThreadLocal = ThreadLocal <$> newIORef Map.empty

current :: ThreadLocal a -> IO (Maybe a)
current (ThreadLocal values) = do
  byThread <- readIORef values
  if Map.null byThread then pure Nothing else (`Map.lookup` byThread) <$> myThreadId

-- | Gives the variable a value while an action runs.
locally :: ThreadLocal a -> a -> IO b -> IO b
locally (ThreadLocal values) value = bracket (exchange (Just value)) exchange . const
  where
    exchange new = do
      thread <- myThreadId
      atomicModifyIORef' values $ \old -> (Map.alter (const new) thread old, Map.lookup thread old)
