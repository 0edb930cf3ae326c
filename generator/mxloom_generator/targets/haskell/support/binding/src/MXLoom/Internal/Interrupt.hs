{-# LANGUAGE ScopedTypeVariables #-}

-- | Lets an asynchronous exception stop a long call, although GHC delivers none during a foreign one.
module MXLoom.Internal.Interrupt (withInterruption, stoppable, poll) where

import Control.Concurrent
import Control.Exception
import Data.IORef
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map
import Foreign.C.Types (CULong (..))
import System.IO.Unsafe (unsafePerformIO)

-- | The exception that has been thrown to a caller, if any.
type Interruption = IORef (Maybe SomeException)

-- | By the OS thread that makes the call, since that is all that its callbacks share with it.
interruptions :: IORef (Map CULong Interruption)
interruptions = unsafePerformIO (newIORef Map.empty)
{-# NOINLINE interruptions #-}

foreign import ccall unsafe "pthread_self" osThread :: IO CULong

-- | Throws the exception afterwards, in case the call ended before it polled.
withInterruption :: (Interruption -> IO a) -> IO a
withInterruption action = mask $ \unmasked -> do
  interruption <- newIORef Nothing
  result <- unmasked (action interruption)
  maybe (pure result) throwIO =<< readIORef interruption

-- | Makes a call on another thread, and waits for its end whatever is thrown to this one.
stoppable :: Interruption -> IO a -> IO a
stoppable interruption call = do
  isNested <- Map.member <$> osThread <*> readIORef interruptions
  if isNested || not rtsSupportsBoundThreads
    then call
    else mask_ $ do
      outcome <- newEmptyMVar
      _ <- forkOS (putMVar outcome =<< try (bracket_ (note (Just interruption)) (note Nothing) call))
      let remember thrown = writeIORef interruption (Just thrown) >> uninterruptibleMask_ (readMVar outcome)
      either (\(thrown :: SomeException) -> throwIO thrown) pure =<< handle remember (readMVar outcome)
  where
    note entry = do
      thread <- osThread
      atomicModifyIORef' interruptions (\old -> (Map.alter (const entry) thread old, ()))

-- | The poll callback, which the runtime calls periodically.
poll :: IO ()
poll = do
  found <- Map.lookup <$> osThread <*> readIORef interruptions
  mapM_ (\interruption -> mapM_ throwIO =<< readIORef interruption) found
