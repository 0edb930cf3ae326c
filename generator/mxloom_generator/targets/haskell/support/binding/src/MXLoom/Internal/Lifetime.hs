-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | When references to runtime objects are released.
module MXLoom.Internal.Lifetime
  ( adopt,
    relievePressure,
    dispose,
    withObject,
    withDisposal,
    keep,
  )
where

import Control.Exception (bracket, mask_)
import Control.Monad (forM_, when)
import Data.IORef
import Data.Int (Int32)
import Data.List (partition)
import Foreign.ForeignPtr (finalizeForeignPtr, newForeignPtr)
import Foreign.Ptr (wordPtrToPtr)
import MXLoom.Internal.Cycles (track)
import MXLoom.Internal.Native
import MXLoom.Internal.Object
import MXLoom.Internal.ThreadLocal
import System.IO.Unsafe (unsafePerformIO)
import System.Mem (performMajorGC, performMinorGC)

-- | The references of each enclosing 'withDisposal', innermost first.
disposals :: ThreadLocal [IORef [Object]]
disposals = unsafePerformIO newThreadLocal
{-# NOINLINE disposals #-}

-- | The bytes of the objects returned since the last collection, and the collections so far.
data Pressure = Pressure !Int !Int

pressure :: IORef Pressure
pressure = unsafePerformIO (newIORef (Pressure 0 0))
{-# NOINLINE pressure #-}

-- | Takes ownership of a reference to a handle whose object holds this many bytes.
adopt :: Native -> Handle -> Int32 -> Int -> IO Object
adopt native handle classId size = do
  count <- newForeignPtr (nativeFinalizer native) (wordPtrToPtr (fromIntegral handle))
  object <- Object handle classId count <$> newIORef False
  track object
  atomicModifyIORef' pressure $ \(Pressure bytes rounds) -> (Pressure (bytes + size + overhead) rounds, ())
  enclosing <- current disposals
  forM_ (maybe [] (take 1) enclosing) (`modifyIORef'` (object :))
  pure object
  where
    overhead = 1024

-- | Collects garbage once enough memory that the collector cannot see has been allocated. The
-- action follows each major collection.
relievePressure :: IO () -> IO ()
relievePressure afterMajor = do
  Pressure seen _ <- readIORef pressure
  due <- if seen < bytesPerCollection then pure Nothing else atomicModifyIORef' pressure claim
  forM_ due $ \rounds -> do
    let isMajor = rounds `mod` collectionsPerMajor == 0
    if isMajor then performMajorGC else performMinorGC
    -- The finalizers that one collection finds may not run until the next.
    performMinorGC
    when isMajor afterMajor
  where
    claim old@(Pressure bytes rounds) =
      if bytes < bytesPerCollection then (old, Nothing) else (Pressure 0 (rounds + 1), Just rounds)
    bytesPerCollection = 64 * 1024 * 1024
    collectionsPerMajor = 4

-- | Releases a reference now, not when it is collected. Using it afterwards is an error. The
-- object lives on while other references or objects hold it.
dispose :: IsObject a => a -> IO ()
dispose reference = mask_ $ do
  let object = toObject reference
  first <- atomicModifyIORef' (objectDisposed object) (\disposed -> (True, not disposed))
  when first (finalizeForeignPtr (objectCount object))

-- | Makes an object, uses it and disposes of it.
withObject :: IsObject a => IO a -> (a -> IO b) -> IO b
withObject make = bracket make dispose

-- | Runs an action, and disposes of every reference that it received, unless it is given to 'keep'.
withDisposal :: IO a -> IO a
withDisposal action = do
  enclosing <- concat <$> current disposals
  bracket (newIORef []) (\owned -> readIORef owned >>= mapM_ dispose) $ \owned ->
    locally disposals (owned : enclosing) action

-- | Lets a reference outlive the innermost 'withDisposal'.
keep :: IsObject a => a -> IO a
keep reference = reference <$ mask_ (current disposals >>= moveOut . concat)
  where
    moveOut [] = pure ()
    moveOut (innermost : enclosing) = do
      (kept, others) <- partition isReference <$> readIORef innermost
      writeIORef innermost others
      forM_ (take 1 enclosing) (`modifyIORef'` (kept ++))
    isReference object = objectDisposed object == objectDisposed (toObject reference)
